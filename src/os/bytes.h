// Searching memory, by the system's own routine where it has one.
#pragma once

#include <stddef.h>

// The first place where the pattern occurs, or NULL.
const void *bytes_find(const void *bytes, size_t size, const void *pattern, size_t pattern_size);
