// The part of `gpuarch check` that reads built files.
#pragma once

#include "commands/check/files/inspection.h"
#include "core/request/options.h"

typedef struct {
    Strings paths;
    const char *platform; // optional
    bool skips_libraries;
    bool lists_every_kernel;
} CheckOrder;

// Scans the paths, and judges them for the request's fleet.
Inspection check_paths(const CheckOrder *order, const Request *request, Diagnostics *diags);
// The same for the operands, and prints the report in the format that was asked for.
Status check_files(const Options *options, const Request *request, Diagnostics *diags);
