// Keeps the stand-in's folder, which is private and may be deleted, out of what a build ships.
// A build that links with the host compiler and -rpath $CUDA_HOME/lib64 puts it there.
#pragma once

#include "commands/exec/force/force.h"

// Mends the RUNPATH of the files that the command wrote, and reports what else names the folder.
void shipped_files_unmask(const Force *force, const ForcedBuild *build, Diagnostics *diags);
