// The stand-in toolkit of `exec --force`: a folder in the cache that links to every file of the
// real one, except that its nvcc is a script which hands each call to gpuarch. It needs no variable
// to work, so a build folder that has recorded its path goes on working.
// On Windows few users may make links, so the folder holds only nvcc.exe, a copy of gpuarch.
#pragma once

#include "base/diag.h"
#include "core/probe/toolkit/nvcc.h"
#include "read/compiles/rewrite.h"

// The first argument with which the stand-in starts gpuarch.
#define STAND_IN_COMMAND "--as-nvcc"
// Where this is set, CUDA_HOME and its like keep naming the real toolkit.
#define REAL_HOME_VARIABLE "GPUARCH_FORCE_REAL_HOME"

// Takes every field but the folder, which it chooses and fills.
bool stand_in_create(StandIn *stand_in, Diagnostics *diags);
// Reports the failure that os_error() tells of.
void stand_in_report_unwritable(const StandIn *stand_in, Diagnostics *diags);
// What CUDA_HOME should name: the stand-in's folder, where that is a whole toolkit and is wanted.
const char *stand_in_toolkit_folder(const StandIn *stand_in);
// Points CUDA_HOME, CUDACXX and their like at the stand-in, or back at the real toolkit.
void stand_in_set_variables(const char *folder, const char *nvcc);
// The folder for PATH, which holds nvcc alone.
const char *stand_in_path_folder(const StandIn *stand_in);
// Whether the nvcc in this folder is a stand-in.
bool stand_in_is_in(const char *program_folder);
// The text with the real toolkit's folder in place of the stand-in's. It is never longer.
const char *stand_in_unmask(const StandIn *stand_in, const char *text);
// The program's arguments. When it runs as nvcc.exe, they start as the script would start them.
Strings stand_in_arguments(Strings words);
