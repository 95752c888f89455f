#include <errno.h>
#include <string.h>

#include "base/arena.h"
#include "os/bytes.h"
#include "os/windows/win32.h"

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

bool utf16_to_utf8(const void *bytes, size_t size, Utf16Order order, Buffer *text, size_t *used) {
    size_t count = size / sizeof(wchar_t);
    wchar_t *units = heap_resize(NULL, size);
    if (order == UTF16_BIG_ENDIAN)
        _swab((char *)bytes, (char *)units, (int)(count * sizeof(wchar_t)));
    else if (size)
        memcpy(units, bytes, size);
    if (count && IS_HIGH_SURROGATE(units[count - 1]))
        count--;

    size_t room = size * 2; // Two bytes become at most three.
    char *converted = heap_resize(NULL, room);
    int converted_size = WideCharToMultiByte(CP_UTF8, WC_ERR_INVALID_CHARS, units, (int)count,
                                             converted, (int)room, NULL, NULL);
    buffer_add_bytes(text, converted, (size_t)converted_size);
    free(converted);
    free(units);
    if (count && !converted_size) {
        *used = 0;
        errno = EILSEQ;
        return false;
    }
    *used = count * sizeof(wchar_t);
    return true;
}
