// Folders that CMake or Meson has configured.
#pragma once

#include "base/text.h"

bool generated_is_folder(const char *folder);
// The files that its build rules write. Downloads, and the leftovers of removed targets, lie in
// such a folder too, but are not among them.
Strings generated_outputs(const char *folder);
// The same for some goals, and for all that they need.
Strings generated_outputs_for(const char *folder, Strings goals);
// A value in the folder's CMakeCache.txt, or NULL.
const char *generated_cmake_setting(const char *folder, const char *name);
