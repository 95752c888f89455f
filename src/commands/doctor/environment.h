// The Python environment as `check` judges it, with this machine's compilers in place of
// assumptions; and the extensions that PyTorch has built and cached.
#pragma once

#include "commands/check/check_files.h"
#include "commands/doctor/setup.h"

typedef struct {
    Strings folders; // those that were checked; none without a Python or a fleet
    Inspection inspection;
    Targets torch_targets;
    Outcomes torch_kernels; // none where its libraries were not found
} EnvironmentCheck;

EnvironmentCheck environment_check(const Setup *setup, const Request *request, Diagnostics *diags);
void extension_cache_check(const Setup *setup, const Request *request, Diagnostics *diags);
