// Judges the packages and programs that compile their kernels at run time, by the compiler that
// each will take.
#pragma once

#include "commands/check/files/image_check.h"
#include "core/plan/outcome.h"
#include "read/scan/scan.h"

typedef struct {
    CudaTool kind;
    Version release;
    const char *path;
    const Package *package; // optional
    const char *variable;   // the variable that names it; optional
    bool is_from_outside;   // it is the checking machine's, and no part of the environment
} FoundCompiler;

typedef VEC(FoundCompiler) FoundCompilers;

// A row of the report.
typedef struct {
    const Package *package;   // NULL for a file that is in none
    Location location;        // the package's root, or that file
    const char *label;        // "NVRTC 12.9", or "the machine's nvcc"
    FoundCompilers compilers; // those that it takes; none where one is assumed
    // In the fleet's order. `jit` is no fault here, since everything is compiled at first use.
    Outcomes outcomes;
} CompilerRow;

typedef VEC(CompilerRow) CompilerRows;

// Reports what the compilers cannot serve, what is assumed about them, and packages that are for
// another major version of CUDA than the libraries beside them. `machine` holds this machine's
// compilers if the scanned files are to run here. Otherwise it is NULL, and those are assumed.
CompilerRows compilers_check(const Scan *scan, const ImageFleets *fleets,
                             const FoundCompilers *machine, Diagnostics *diags);
