// The compiles that a command has configured without running them.
#pragma once

#include "build/built.h"
#include "build/changes.h"

// Reads the compile_commands.json and the FindCUDA scripts of each folder that was configured.
Pieces configured_judge(const BuildRun *run, const Changes *changes, const Request *request,
                        Diagnostics *diags);
