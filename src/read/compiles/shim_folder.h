// The stand-in toolkit of `exec --force`: a folder in the cache that links to every file of the
// real one, except that its nvcc is a script which hands each call to gpuarch. It needs no variable
// to work, so a build folder that has recorded its path goes on working.
// On Windows few users may make links, so the folder holds only nvcc.exe, a copy of gpuarch.
#pragma once

#include "base/diag.h"
#include "read/compiles/rewrite.h"

#define SHIM_COMMAND "--as-nvcc"

typedef struct {
    const char *folder;
    const char *nvcc; // the real one
    const char *root; // the real toolkit's folder
    ForcePlan plan;
} Shim;

// Takes all but the folder, which it chooses.
bool shim_create(Shim *shim, Diagnostics *diags);
// Reports the failure that os_error() tells of.
void shim_report_unwritable(const Shim *shim, Diagnostics *diags);
bool shim_load(const char *folder, Shim *shim);
// The nvcc in a toolkit's folder, be that the stand-in or the real one.
const char *shim_toolkit_nvcc(const char *folder);
// What CUDA_HOME should name: the stand-in's folder, where that is a whole toolkit.
const char *shim_toolkit_folder(const Shim *shim);
// The program's arguments. When it runs as nvcc.exe, they start as the script would start them.
Strings shim_arguments(Strings words);
// Holds nvcc alone, for PATH.
const char *shim_path_folder(const Shim *shim);
// Its contents tell one plan from another.
const char *shim_plan_file(const Shim *shim);
// The text with the real toolkit's folder in place of the stand-in's. It is never longer.
const char *shim_unmask(const Shim *shim, const char *text);
// Loads the stand-in that this nvcc is, if it is one.
bool shim_load_for_nvcc(const char *path, Shim *shim);
// Whether the nvcc in this folder is a stand-in.
bool shim_is_in(const char *program_folder);
