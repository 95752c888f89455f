// The commands of the program.
#pragma once

#include "core/request/options.h"

// Each returns the exit status.
int command_flags(const Options *options, Diagnostics *diags);
int command_explain(const Options *options, Diagnostics *diags);
int command_check(const Options *options, Diagnostics *diags);
int command_import(const Options *options, Diagnostics *diags);
int command_doctor(const Options *options, Diagnostics *diags);
int command_exec_build(const Options *options, Diagnostics *diags);
int command_slim(const Options *options, Diagnostics *diags);
// What the stand-in nvcc of `exec --force` runs: its folder, then nvcc's arguments.
int command_as_nvcc(Strings words);
