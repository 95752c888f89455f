#include "base/text.h"

#include "base/arena.h"

// Any number of this many digits fits in an int.
enum { MOST_DIGITS = 9 };

const char *text_or(const char *value, const char *fallback) {
    if (value)
        return value;
    return fallback;
}

static char lower_case(char c) {
    if (c >= 'A' && c <= 'Z')
        return (char)(c - 'A' + 'a');
    return c;
}

char *text_copy_optional(const char *text) {
    if (!text)
        return NULL;
    return text_copy(text);
}

char *text_slice(const char *start, size_t size) {
    return memcpy(arena_alloc(size + 1), start, size);
}

char *text_copy(const char *text) {
    return text_slice(text, strlen(text));
}

char *text_format(const char *format, ...) {
    Buffer buffer = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&buffer, format, arguments);
    va_end(arguments);
    if (!buffer.data)
        return text_copy("");
    return buffer.data;
}

char *text_lower(const char *text) {
    char *lower = text_copy(text);
    for (char *c = lower; *c; c++)
        *c = lower_case(*c);
    return lower;
}

char *text_upper(const char *text) {
    char *upper = text_copy(text);
    for (char *c = upper; *c; c++)
        if (*c >= 'a' && *c <= 'z')
            *c = (char)(*c - 'a' + 'A');
    return upper;
}

static char *trimmed_slice(const char *start, size_t size) {
    for (; size && is_one_of(*start, BLANKS); size--)
        start++;
    while (size && is_one_of(start[size - 1], BLANKS))
        size--;
    return text_slice(start, size);
}

char *text_trim(const char *text) {
    return trimmed_slice(text, strlen(text));
}

char *text_until(const char *text, const char *stops) {
    return text_slice(text, strcspn(text, stops));
}

bool text_equal(const char *a, const char *b) {
    if (!a || !b)
        return a == b;
    return strcmp(a, b) == 0;
}

bool text_equal_nocase(const char *a, const char *b) {
    return text_compare_nocase(a, b) == 0;
}

int text_compare_nocase(const char *a, const char *b) {
    while (*a && lower_case(*a) == lower_case(*b)) {
        a++;
        b++;
    }
    return (unsigned char)lower_case(*a) - (unsigned char)lower_case(*b);
}

bool text_starts_nocase(const char *text, const char *prefix) {
    for (size_t i = 0; prefix[i]; i++)
        if (lower_case(text[i]) != lower_case(prefix[i]))
            return false;
    return true;
}

bool text_ends_nocase(const char *text, const char *suffix) {
    size_t size = strlen(text);
    size_t suffix_size = strlen(suffix);
    return size >= suffix_size && text_equal_nocase(text + size - suffix_size, suffix);
}

const char *text_find_nocase(const char *text, const char *part) {
    if (!*part)
        return text;
    char first = lower_case(*part);
    for (; *text; text++)
        if (lower_case(*text) == first && text_starts_nocase(text, part))
            return text;
    return NULL;
}

const char *text_find_or_end(const char *text, char character) {
    const char *found = strchr(text, character);
    if (found)
        return found;
    return text + strlen(text);
}

char *text_cut(char **rest, char separator) {
    char *start = *rest;
    char *end = strchr(start, separator);
    *rest = NULL;
    if (end) {
        *end = '\0';
        *rest = end + 1;
    }
    return start;
}

bool text_starts(const char *text, const char *prefix) {
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

bool text_ends(const char *text, const char *suffix) {
    size_t size = strlen(text);
    size_t suffix_size = strlen(suffix);
    return size >= suffix_size && strcmp(text + size - suffix_size, suffix) == 0;
}

bool text_is_made_of(const char *text, const char *characters) {
    return *text && !text[strspn(text, characters)];
}

bool text_is_among(const char *word, const char *list) {
    size_t size = strlen(word);
    while (*list) {
        size_t item_size = strcspn(list, " ");
        if (item_size == size && memcmp(list, word, size) == 0)
            return true;
        list += item_size;
        if (*list)
            list++;
    }
    return false;
}

const char *text_after(const char *text, const char *prefix) {
    if (!text_starts(text, prefix))
        return NULL;
    return text + strlen(prefix);
}

const char *text_past(const char *text, const char *marker) {
    const char *found = text_find_nocase(text, marker);
    if (!found)
        return NULL;
    return found + strlen(marker);
}

bool text_scan_number(const char **cursor, int *value) {
    int number = 0;
    int size = 0;
    for (; is_digit((*cursor)[size]); size++) {
        if (size == MOST_DIGITS)
            return false;
        number = number * 10 + ((*cursor)[size] - '0');
    }
    if (size == 0)
        return false;
    *cursor += size;
    *value = number;
    return true;
}

bool text_to_number(const char *text, int *value) {
    return text_scan_number(&text, value) && !*text;
}

int text_compare_natural(const char *a, const char *b) {
    while (*a || *b) {
        size_t size = 1;
        if (is_digit(*a) && is_digit(*b)) {
            size = strspn(a, DIGITS);
            size_t other_size = strspn(b, DIGITS);
            if (size < other_size)
                return -1;
            if (size > other_size)
                return 1;
        }
        int order = memcmp(a, b, size);
        if (order)
            return order;
        a += size;
        b += size;
    }
    return 0;
}

// FNV-1a.
static uint64_t mixed(uint64_t hash, uint64_t word) {
    const uint64_t golden_ratio = 0x9e3779b97f4a7c15U;
    const int half_width = 32;
    hash = (hash ^ word) * golden_ratio;
    return hash ^ hash >> half_width;
}

// It takes a word at a time, since the names of kernels run to thousands of bytes.
uint64_t bytes_hash(const void *bytes, size_t size) {
    const unsigned char *next = bytes;
    uint64_t hash = mixed(0, size);
    uint64_t word;
    for (; size >= sizeof word; size -= sizeof word, next += sizeof word) {
        memcpy(&word, next, sizeof word);
        hash = mixed(hash, word);
    }
    for (size_t i = 0; i < size; i++)
        hash = mixed(hash, next[i]);
    return hash;
}

const char *text_counted(size_t count, const char *noun) {
    if (count == 1)
        return text_format("1 %s", noun);
    return text_format("%zu %ss", count, noun);
}

Strings text_fields(const char *text, char separator) {
    Strings fields = {0};
    for (;;) {
        const char *end = text_find_or_end(text, separator);
        VEC_PUSH(fields, trimmed_slice(text, (size_t)(end - text)));
        if (!*end)
            return fields;
        text = end + 1;
    }
}

Strings text_words(const char *text, const char *separators) {
    Strings words = {0};
    while (*text) {
        size_t size = strcspn(text, separators);
        if (strspn(text, BLANKS) < size)
            VEC_PUSH(words, trimmed_slice(text, size));
        text += size;
        if (*text)
            text++;
    }
    return words;
}
