// Compiles device code with nvcc itself. That is slower than NVRTC, and needs a host compiler.
#pragma once

#include "core/probe/toolkit/nvrtc.h"

// Compiles a file for each target, and gives each result as NVRTC would. Returns NULL when this
// nvcc cannot compile even an empty file, which is no fault of the targets or the code.
NvrtcResult *nvcc_compile_file(const char *nvcc, const char *path, Strings options, Targets cubins,
                               int seconds);
// The same for source text.
NvrtcResult *nvcc_compile_text(const char *nvcc, const char *source, Targets cubins, int seconds);
// Compiles an empty file to an object, and returns the child once it has ended.
Child nvcc_compile_nothing(const char *nvcc, int seconds);
