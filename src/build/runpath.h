// Takes the stand-in toolkit's folder out of the library paths of linked files. A makefile that
// links with the host compiler and -rpath=$(CUDA_HOME)/lib64 puts it there, past the stand-in nvcc.
#pragma once

#include "build/shim_folder.h"

void runpath_unmask(Strings paths, const Shim *shim, Diagnostics *diags);
