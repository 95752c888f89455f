#include "os/bytes.h"

#include <string.h>

const void *bytes_find(const void *bytes, size_t size, const void *pattern, size_t pattern_size) {
    return memmem(bytes, size, pattern, pattern_size);
}
