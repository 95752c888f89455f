// The files that a command left as they were, because it took them to be up to date. They are its
// result as much as the new ones, but other old files in the same folders are not.
#pragma once

#include "commands/exec/command_line.h"
#include "commands/exec/evidence/changes.h"

// Those that the build system itself names as outputs.
Strings up_to_date_named(const CommandLine *command);
// For a command that has `built` files of which none is among those `named`, so that its rules were
// not understood. For a script it gives the outputs of each makefile or configured folder that
// makes one of them, and for make and setup.py the files that are named after a CUDA source.
Strings up_to_date_beside(const CommandLine *command, const Changes *changes, Strings named,
                          Strings built);
// For a command that seems to have built nothing: what it built the last time that it ran here,
// and the files that are named after a CUDA source. `key` stands for the command and its folder.
Strings up_to_date_likely(const CommandLine *command, const Changes *changes, const char *key);
void up_to_date_remember(const char *key, Strings paths);
