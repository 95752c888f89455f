// Paths are compared and split as text, so each that the user types is first given one spelling.
#pragma once

// On Windows: with "/" for every separator, and each name that exists in the letter case that it
// has on disk. Elsewhere a path is spelled in one way already.
const char *path_from_typed(const char *typed);
