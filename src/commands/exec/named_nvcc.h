// The compiler that a build's command chooses by itself, whatever the environment offers.
#pragma once

#include "commands/exec/command_line.h"
#include "commands/exec/force/folder.h"
#include "core/probe/toolkit/nvcc_find.h"

// Its path is NULL where the command leaves the choice to the environment.
NvccLocation named_nvcc_find(Steps steps);
// The folder of the toolkit that the command gives to clang, or NULL.
const char *named_nvcc_clang_root(Steps steps);
// The command with the stand-in wherever one of its words names the real nvcc or its folder.
Strings named_nvcc_replace(Strings command, Steps steps, const StandIn *stand_in);
