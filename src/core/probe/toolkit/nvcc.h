// Asks an installed nvcc what it is and what it builds.
#pragma once

#include "base/diag.h"
#include "base/text.h"
#include "core/model/toolkit.h"
#include "os/child.h"

enum { NVCC_SECONDS = 20 };

// Starts each line in which nvcc shows a step of its work.
#define NVCC_STEP_MARK "#$"
// The file that a dry run is given. It is never opened, so it need not exist.
#define NVCC_DRY_RUN_INPUT "gpuarch.cu"

// Fills in the toolkit, or reports why not. The compiler is nvcc, a wrapper around it, or clang.
bool nvcc_ask(const char *compiler, Toolkit *toolkit, Diagnostics *diags);
// The same, with the folder of the toolkit that a command gives to clang. That is optional.
bool nvcc_ask_with_root(const char *compiler, const char *clang_root, Toolkit *toolkit,
                        Diagnostics *diags);
// Where the toolkit in this folder keeps its nvcc.
const char *nvcc_under(const char *root);
// The start of a command that compiles CUDA with the host compiler that CMake would choose.
Strings nvcc_command(const char *nvcc);
// The line of nvcc's or NVRTC's output that says what went wrong.
const char *nvcc_first_error(const char *log);

// Returns NULL where the toolkit's clang compiles with its headers, and otherwise its complaint.
const char *clang_why_unusable(const Toolkit *toolkit, Target target);
// The toolkit behind the compiler with which a build's command starts. Each compiler is asked once.
// Returns NULL when it is not on this machine, or does not answer.
const Toolkit *compiler_of_command(Strings command, const char *directory);
