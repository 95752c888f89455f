// Tells a CUDA compiler by the name of its file.
#pragma once

#include <stdbool.h>

// True for clang, clang++-17, x86_64-linux-gnu-clang++ and clang.exe, but not for clang-tidy.
bool compiler_name_is_clang(const char *name);
