// The compiles that a command has configured without running them.
#pragma once

#include "base/diag.h"
#include "read/compiles/compile_command.h"

// Reads the compile_commands.json of each folder that has one.
// `forced` is the plan of --force, or NULL.
Compiles configured_compiles(Strings folders, const Toolkit *toolkit, const ForcePlan *forced,
                             Diagnostics *diags);
