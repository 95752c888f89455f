// Whether nvcc really compiles with this machine's C++ compiler.
#pragma once

#include "base/diag.h"
#include "model/toolkit.h"

// Sets *name to the compiler's own words for itself, or NULL. Reports a failure with what nvcc
// needs.
bool host_compiler_works(const Toolkit *toolkit, const char **name, Diagnostics *diags);
