// Finds a package for one major version of CUDA among the libraries of another.
#pragma once

#include "commands/check/compilers/surroundings.h"

void cuda_majors_compare(const Surroundings *around, Diagnostics *diags);
