// The one verdict on built files, which `check`, `exec`, `doctor` and `slim` share.
#pragma once

#include "commands/check/files/inspection.h"

typedef struct {
    Strings paths;
    bool are_own;         // they were just built, whatever their packages' records say
    const char *platform; // optional
    bool skips_libraries;
    bool lists_every_kernel;
    bool needs_gpu_code;           // it is an error if the paths hold none
    const FoundCompilers *machine; // this machine's compilers, if the files are to run here
} CheckOrder;

// Scans the paths, judges them for the request's fleet, and applies `accept:` to the findings.
Inspection check_paths(const CheckOrder *order, const Request *request, Diagnostics *diags);
