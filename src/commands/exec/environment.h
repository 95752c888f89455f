// The variables through which a build gets the plan, and the toolkit that it was made for.
#pragma once

#include "base/diag.h"
#include "core/consumer/variables.h"
#include "core/model/fleet.h"
#include "core/model/toolkit.h"

// Sets them in this process's environment. A note names each inherited value that is replaced.
void environment_export(Assignments assignments, Diagnostics *diags);
// Lets a gpuarch that the build runs, as the CMake module does, find this fleet. It needs a cache.
void environment_pass_fleet_on(Fleet fleet);
// Makes builds find this toolkit, through PATH and data/toolkit-variables.tsv.
void environment_choose_toolkit(const Toolkit *toolkit, Diagnostics *diags);
// Points the same variables at the stand-in toolkit of --force, or back at the real one.
void environment_choose_stand_in(const char *folder, const char *nvcc);
// The variables that name nvcc to a build, and those that name its toolkit's folder.
Strings environment_program_variables(void);
Strings environment_folder_variables(void);
