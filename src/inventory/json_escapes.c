#include "inventory/json_escapes.h"

enum {
    HEXADECIMAL = 16,
    ESCAPE_DIGITS = 4,
    ESCAPE_SIZE = 6,
    FIRST_HIGH_HALF = 0xd800,
    FIRST_LOW_HALF = 0xdc00,
    VALUES_OF_A_HALF = 0x400,
    FIRST_PAIRED_CHARACTER = 0x10000,
    NO_HALF = -1,
};

// The value of the escape at the start of the text, counted from the first of its kind of half.
static long half_at(const char *text, long first) {
    const char *digits = text_after(text, "\\u");
    if (!digits || strspn(digits, DIGITS "abcdefABCDEF") < ESCAPE_DIGITS)
        return NO_HALF;
    char number[ESCAPE_DIGITS + 1] = "";
    memcpy(number, digits, ESCAPE_DIGITS);
    long half = strtol(number, NULL, HEXADECIMAL) - first;
    if (half < 0 || half >= VALUES_OF_A_HALF)
        return NO_HALF;
    return half;
}

// Copies the escape at the start of the text, and returns how much of the text it took.
static size_t copy_escape(const char *text, Buffer *out) {
    long high = half_at(text, FIRST_HIGH_HALF);
    if (high == NO_HALF && half_at(text, FIRST_LOW_HALF) == NO_HALF) {
        size_t size = 1 + (text[1] != '\0');
        buffer_add_bytes(out, text, size);
        return size;
    }
    long low = half_at(text + ESCAPE_SIZE, FIRST_LOW_HALF);
    if (high == NO_HALF || low == NO_HALF) {
        buffer_add(out, "\\ufffd");
        return ESCAPE_SIZE;
    }
    long character = FIRST_PAIRED_CHARACTER + high * VALUES_OF_A_HALF + low;
    buffer_printf(out, "\\U%08lx", (unsigned long)character);
    return 2 * ESCAPE_SIZE;
}

static bool filter_escapes(Source *json, void *context, Buffer *out) {
    (void)context;
    const char *text = source_peek(json);
    size_t size = (size_t)(text_find_or_end(text, '\\') - text);
    if (size)
        buffer_add_bytes(out, text, size);
    else if (*text)
        size = copy_escape(text, out);
    source_skip(json, size);
    return size > 0;
}

Source *json_escapes_for_yaml(Source *json) {
    return source_filtered(json, filter_escapes, NULL);
}
