// What a configured compile builds when the stand-in nvcc of `exec --force` gets it.
#pragma once

#include "build/rewrite.h"
#include "model/compile.h"

void compile_force(Compile *compile, const ForcePlan *plan);
// The same for a compile that names a stand-in as its compiler. Any other stays as it is.
void compile_force_as_recorded(Compile *compile);
