// Finds the list in a line that was pasted from a shell, a Dockerfile, a makefile, a workflow or a
// CMakeLists.txt.
#pragma once

#include "consumer/variables.h"

// The text without its comments and line continuations, and with a CMake call as a -D option.
const char *pasted_plainly(const char *text);
// The list that the text gives to the variable, and another where there are several.
Strings pasted_values(const ListVariable *variable, const char *text);
// Reads a text that starts by setting any variable. Returns its list and sets *name, or returns
// NULL.
const char *pasted_first_value(const char *text, const char **name);
// Whether the text has an architecture option of nvcc or clang.
bool pasted_has_flags(const char *text);
