// Whether PyTorch's own kernels, and the compilers that it brings, serve the fleet.
#pragma once

#include "check/doctor.h"

void doctor_examine_torch(const Patient *patient, Diagnosis *diagnosis, Diagnostics *diags);
