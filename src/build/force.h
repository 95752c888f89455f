// `gpuarch exec --force`: the half that runs the build. The other half, as_nvcc.c, runs inside it.
#pragma once

#include "build/shim_folder.h"
#include "cli/options.h"
#include "emit/formats.h"

// The stand-in of the run in progress, which outranks one that a build folder has recorded.
#define FORCE_FOLDER_VARIABLE "GPUARCH_FORCE_FOLDER"
// Each call adds a line to this file, saying what was done to it.
#define FORCE_LOG_VARIABLE "GPUARCH_FORCE_LOG"

// Creates the stand-in, and points the environment at it.
void force_prepare(const Report *report, Shim *shim, Diagnostics *diags);
// Runs the command, says what was rewritten, and returns the command's status.
int force_run(const Options *options, const Report *report, const Shim *shim);
