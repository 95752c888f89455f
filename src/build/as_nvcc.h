// One call of the stand-in nvcc: the half of `exec --force` that runs inside the build.
#pragma once

#include "build/shim_folder.h"

// The real nvcc's command for these arguments. This process's environment is made ready for it.
Strings as_nvcc_command(Shim shim, Strings arguments);
