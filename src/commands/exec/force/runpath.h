// Takes the stand-in toolkit's folder out of the library paths of linked files. A makefile that
// links with the host compiler and -rpath=$(CUDA_HOME)/lib64 puts it there, past the stand-in nvcc.
#pragma once

#include "commands/exec/evidence/built.h"

void runpath_unmask(const Built *built, const Shim *shim, Diagnostics *diags);
