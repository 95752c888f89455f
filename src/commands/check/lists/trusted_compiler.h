// A compilation database may come from anyone, so the programs that it names are not simply run.
#pragma once

#include "core/model/toolkit.h"

// The toolkit of the compiler that starts the command. NULL unless gpuarch's own search finds that
// compiler, and the toolkit that the command gives to clang.
const Toolkit *trusted_compiler_of_command(Strings command, const char *directory);
