// The former names, until their callers have moved.
#pragma once

#include "base/diag.h"
#include "read/compiles/stand_in.h"

typedef StandIn Shim;
#define SHIM_COMMAND "--as-nvcc"
#define shim_toolkit_nvcc toolkit_nvcc_in
#define shim_load_for_nvcc stand_in_load_for_nvcc
#define shim_toolkit_folder stand_in_toolkit_folder
#define shim_arguments stand_in_arguments
const char *stand_in_toolkit_folder(const StandIn *stand_in);
Strings stand_in_arguments(Strings words);
