#include "os/bytes.h"

#include <string.h>

const void *bytes_find(const void *bytes, size_t size, const void *pattern, size_t pattern_size) {
    if (pattern_size == 0)
        return bytes;
    const unsigned char *all = bytes;
    unsigned char first = *(const unsigned char *)pattern;
    for (size_t at = 0; at + pattern_size <= size; at++) {
        const unsigned char *found = memchr(all + at, first, size - pattern_size - at + 1);
        if (!found || memcmp(found, pattern, pattern_size) == 0)
            return found;
        at = (size_t)(found - all);
    }
    return NULL;
}
