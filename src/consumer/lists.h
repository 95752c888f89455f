// A list of targets in each build system's spelling. No writer drops or changes a target.
#pragma once

#include "model/target.h"

Strings list_gencode_words(Targets targets);
// code=lto_80 in place of each cubin, for link-time optimisation.
Strings list_lto_words(Targets targets);
const char *list_gencode(Targets targets);
const char *list_cudaarchs(Targets targets);
const char *list_torch(Targets targets);
const char *list_clang(Targets targets);
const char *list_bazel(Targets targets);
const char *list_xla(Targets targets);
const char *list_cupy(Targets targets);
