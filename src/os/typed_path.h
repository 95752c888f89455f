// Paths are compared and split as text, so each that the user types is first given one spelling.
#pragma once

#include "base/text.h"

// On Windows: with "/" for every separator, and each name that exists in the letter case that it
// has on disk. Elsewhere a path is spelled in one way already.
const char *path_from_typed(const char *typed);
// The same for a word that may hold wildcards, which no shell of Windows expands for a program.
// As in a POSIX shell, a word that fits nothing stays as it is.
Strings paths_from_typed(const char *typed);
