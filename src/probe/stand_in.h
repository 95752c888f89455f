// Recognises the stand-in toolkit that `exec --force` makes, so that a search can look past it.
#pragma once

#include "base/text.h"

// The file that marks a stand-in's folder. Its first field is the real nvcc.
const char *stand_in_plan_file(const char *folder);
// The fields of that file. There are none where the folder is no stand-in.
Strings stand_in_fields(const char *folder);
// The nvcc behind a stand-in, or the path itself.
const char *stand_in_real_nvcc(const char *path);
