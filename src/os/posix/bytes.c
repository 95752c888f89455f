#include <errno.h>
#include <iconv.h>
#include <string.h>

#include "base/arena.h"
#include "os/bytes.h"

const void *bytes_find(const void *bytes, size_t size, const void *pattern, size_t pattern_size) {
    return memmem(bytes, size, pattern, pattern_size);
}

bool utf16_to_utf8(const void *bytes, size_t size, Utf16Order order, Buffer *text, size_t *used) {
    static const char *const NAMES[] = {
        [UTF16_LITTLE_ENDIAN] = "UTF-16LE", [UTF16_BIG_ENDIAN] = "UTF-16BE"};
    *used = 0;
    iconv_t converter = iconv_open("UTF-8", NAMES[order]);
    if ((intptr_t)converter == -1)
        return false;
    size_t room = size * 2; // Two bytes become at most three.
    char *converted = heap_resize(NULL, room);
    char *in = (char *)bytes;
    char *out = converted;
    size_t left = size;
    bool ok = iconv(converter, &in, &left, &out, &room) != (size_t)-1 || errno == EINVAL;
    buffer_add_bytes(text, converted, (size_t)(out - converted));
    *used = size - left;
    free(converted);
    iconv_close(converter);
    return ok;
}
