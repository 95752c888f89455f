// The files that a command left as they were, because it took them to be up to date. They are its
// result as much as the new ones, but other old files in the same folders are not.
#pragma once

#include "build/changes.h"
#include "build/command.h"

// Those that the build system itself names as outputs.
Strings up_to_date_named(const CommandLine *command);
// For a script: all outputs of each makefile or configured folder that makes one of the `built`
// files.
Strings up_to_date_beside(const CommandLine *command, Strings built);
// For a command that seems to have built nothing: what it built the last time that it ran here,
// and the files that are named after a CUDA source. `key` stands for the command and its folder.
Strings up_to_date_likely(const CommandLine *command, const Changes *changes, const char *key);
void up_to_date_remember(const char *key, Strings paths);
