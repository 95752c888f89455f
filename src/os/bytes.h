// Searching memory, by the system's own routine where it has one.
#pragma once

#include <stddef.h>

#include "base/text.h"

// The first place where the pattern occurs, or NULL.
const void *bytes_find(const void *bytes, size_t size, const void *pattern, size_t pattern_size);

// UTF-16 to UTF-8, by the system's own converter.

typedef enum { UTF16_LITTLE_ENDIAN, UTF16_BIG_ENDIAN } Utf16Order;

// Adds the text to the buffer, and sets *used to how many bytes it took. A character that the end
// cuts short is left for the caller to bring again. It fails when the bytes are not UTF-16.
bool utf16_to_utf8(const void *bytes, size_t size, Utf16Order order, Buffer *text, size_t *used);
