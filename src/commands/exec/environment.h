// The variables through which a build gets the plan, and the toolkit that it was made for.
#pragma once

#include "base/diag.h"
#include "core/consumer/variables.h"
#include "core/plan/request.h"

// Sets them in this process's environment. A note names each inherited value that is replaced.
void environment_export(Assignments assignments, Diagnostics *diags);
// Lets a gpuarch that the build runs, as the CMake module does, find this fleet and this policy.
// It needs a cache.
void environment_pass_request_on(const Request *request);
// Makes builds find this toolkit, through PATH and data/toolkit-variables.tsv.
void environment_choose_toolkit(const Toolkit *toolkit, Diagnostics *diags);
// Points the same variables at the stand-in toolkit of --force, or back at the real one.
void environment_choose_stand_in(const char *folder, const char *nvcc);
