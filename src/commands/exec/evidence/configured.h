// The compiles that a command has configured without running them.
#pragma once

#include "commands/exec/evidence/built.h"

typedef struct {
    Strings folders;
    Strings findcuda_scripts; // in those, and perhaps in others
} ConfiguredFolders;

// Reads the compile_commands.json and the FindCUDA scripts of each folder.
Pieces configured_judge(const BuildRun *run, const ConfiguredFolders *configured,
                        const Request *request, Diagnostics *diags);
