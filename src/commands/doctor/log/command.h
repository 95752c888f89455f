// `gpuarch doctor LOG`: is this error an architecture problem, why, and which command comes next?
#pragma once

#include "core/request/options.h"

// Returns the exit status.
int doctor_explain_log(const Options *options, Diagnostics *diags);
