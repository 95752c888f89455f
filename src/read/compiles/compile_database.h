// Reads the CUDA compiles of a compilation database: compile_commands.json.
#pragma once

#include "core/inventory/source.h"
#include "read/compiles/compile_command.h"

// Adds the CUDA compiles, and passes over all others. Returns false after reporting bad input.
bool compiles_read(const char *path, const Compilers *compilers, Compiles *compiles,
                   Diagnostics *diags);
// The same for text from anywhere. A relative "directory" starts at `folder`.
bool compiles_read_source(Source *source, const char *folder, const Compilers *compilers,
                          Compiles *compiles, Diagnostics *diags);
