// clang as the CUDA compiler. It builds with the tools of a CUDA toolkit, for the targets that
// both of them know.
#pragma once

#include "base/diag.h"
#include "model/toolkit.h"

// Reads clang's release from its answer to --version. Returns false for another program's answer.
bool clang_read_version(const char *answer, Version *release);
// Makes clang the compiler of the toolkit, and leaves only the targets that clang knows.
bool clang_take_over(const char *clang, Version release, Toolkit *toolkit, Diagnostics *diags);
// Returns NULL where the toolkit's clang compiles with its headers, and otherwise clang's
// complaint.
const char *clang_why_unusable(const Toolkit *toolkit, Target target);
