#include "base/text.h"

#include "base/arena.h"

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
    return buffer.data ? buffer.data : text_copy("");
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
    return a && b ? strcmp(a, b) == 0 : a == b;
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
    size_t size = strlen(text), suffix_size = strlen(suffix);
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
        list += item_size + (list[item_size] == ' ');
    }
    return false;
}

const char *text_after(const char *text, const char *prefix) {
    return text_starts(text, prefix) ? text + strlen(prefix) : NULL;
}

const char *text_past(const char *text, const char *marker) {
    const char *found = text_find_nocase(text, marker);
    return found ? found + strlen(marker) : NULL;
}

bool text_scan_number(const char **cursor, int *value) {
    int number = 0, size = 0;
    for (; is_digit((*cursor)[size]); size++) {
        if (size == 9)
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
            if (size != other_size)
                return size < other_size ? -1 : 1;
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
uint64_t bytes_hash(const void *bytes, size_t size) {
    uint64_t hash = 0xcbf29ce484222325U;
    for (size_t i = 0; i < size; i++)
        hash = (hash ^ ((const unsigned char *)bytes)[i]) * 0x100000001b3U;
    return hash;
}

// The length of the UTF-8 character here, or 0 when the bytes are not one.
static size_t text_character_size(const char *text, uint32_t *code_point) {
    static const uint32_t smallest[] = {0, 0, 0x80, 0x800, 0x10000};
    const unsigned char *bytes = (const unsigned char *)text;
    *code_point = bytes[0];
    if (bytes[0] < 0x80)
        return 1;
    if (bytes[0] < 0xc0 || bytes[0] > 0xf4)
        return 0;
    size_t size = 2U + (bytes[0] >= 0xe0) + (bytes[0] >= 0xf0);
    uint32_t value = bytes[0] & (0xffU >> (size + 1));
    for (size_t i = 1; i < size; i++) {
        if ((bytes[i] & 0xc0) != 0x80)
            return 0;
        value = value << 6 | (bytes[i] & 0x3fU);
    }
    if (value < smallest[size] || value > 0x10ffff || (value >= 0xd800 && value <= 0xdfff))
        return 0;
    *code_point = value;
    return size;
}

bool text_is_utf8(const char *text) {
    uint32_t c;
    for (size_t size; *text; text += size)
        if (!(size = text_character_size(text, &c)))
            return false;
    return true;
}

const char *text_printable(const char *text) {
    Buffer out = {0};
    while (*text) {
        uint32_t c;
        size_t size = text_character_size(text, &c);
        if (size == 0 || c < 0x20 || (c >= 0x7f && c < 0xa0))
            buffer_printf(&out, "\\x%02x", (unsigned)c);
        else
            buffer_add_bytes(&out, text, size);
        text += size ? size : 1;
    }
    return buffer_text(&out);
}

const char *text_excerpt(const char *text) {
    enum { LONGEST = 200 };
    const char *line = text_trim(text_until(text + strspn(text, BLANKS), "\n"));
    if (strlen(line) <= LONGEST)
        return line;
    int size = LONGEST;
    while (size > LONGEST - 3 && (line[size] & 0xc0) == 0x80) // not in the middle of a character
        size--;
    return text_format("%.*s...", size, line);
}

const char *text_shell_quoted(const char *text) {
    Buffer out = {0};
    buffer_add_char(&out, '\'');
    for (; *text; text++) {
        if (*text == '\'')
            buffer_add(&out, "'\\'");
        buffer_add_char(&out, *text);
    }
    buffer_add_char(&out, '\'');
    return out.data;
}

// YAML takes the last few for line breaks or marks, or refuses them.
static bool needs_escape(uint32_t c) {
    return c < 0x20 || (c >= 0x7f && c <= 0xa0) || c == 0x2028 || c == 0x2029 || c == 0xfeff ||
           c == 0xfffe || c == 0xffff;
}

const char *text_double_quoted(const char *text) {
    Buffer out = {0};
    buffer_add_char(&out, '"');
    while (*text) {
        uint32_t c;
        size_t size = text_character_size(text, &c);
        if (size == 0 || needs_escape(c))
            buffer_printf(&out, "\\u%04x", size ? (unsigned)c : 0xfffdU);
        else if (c == '"' || c == '\\')
            buffer_printf(&out, "\\%c", *text);
        else
            buffer_add_bytes(&out, text, size);
        text += size ? size : 1;
    }
    buffer_add_char(&out, '"');
    return out.data;
}

const char *text_counted(size_t count, const char *noun) {
    return text_format("%zu %s%s", count, noun, count == 1 ? "" : "s");
}

enum { LONGEST_COMPARED = 47 };

static int smaller(int a, int b) {
    return a < b ? a : b;
}

// Edits that turn one word into the other, a swap of neighbours counting as one.
static int edit_distance(const char *a, const char *b) {
    int rows = (int)strlen(a), columns = (int)strlen(b);
    if (rows > LONGEST_COMPARED || columns > LONGEST_COMPARED)
        return LONGEST_COMPARED;
    int cost[LONGEST_COMPARED + 1][LONGEST_COMPARED + 1];
    int last = 0;
    for (int i = 0; i <= rows; i++) {
        for (int j = 0; j <= columns; j++) {
            last = i + j;
            if (i && j)
                last = smaller(smaller(cost[i - 1][j], cost[i][j - 1]) + 1,
                               cost[i - 1][j - 1] + (a[i - 1] != b[j - 1]));
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                last = smaller(last, cost[i - 2][j - 2] + 1);
            cost[i][j] = last;
        }
    }
    return last;
}

const char *text_closest(const char *word, Strings choices) {
    const char *lower = text_lower(word), *best = NULL;
    int best_distance = strlen(word) <= 4 ? 2 : 3;
    FOR_EACH (choice, choices) {
        int distance = edit_distance(lower, *choice);
        if (distance < best_distance) {
            best = *choice;
            best_distance = distance;
        }
    }
    return best;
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
        const char *word = size ? trimmed_slice(text, size) : "";
        if (*word)
            VEC_PUSH(words, word);
        text += size + (text[size] != '\0');
    }
    return words;
}

bool strings_contain(Strings list, const char *text) {
    FOR_EACH (item, list)
        if (text_equal(*item, text))
            return true;
    return false;
}

void strings_add_unique(Strings *list, const char *text) {
    if (!strings_contain(*list, text))
        VEC_PUSH(*list, text);
}

void strings_add_all(Strings *list, Strings more) {
    FOR_EACH (item, more)
        VEC_PUSH(*list, *item);
}

static int compare_strings(const void *a, const void *b) {
    return text_compare_natural(*(const char *const *)a, *(const char *const *)b);
}

void strings_sort_unique(Strings *list) {
    VEC_SORT(*list, compare_strings);
    size_t kept = 0;
    FOR_EACH (item, *list)
        if (kept == 0 || !text_equal(list->items[kept - 1], *item))
            list->items[kept++] = *item;
    list->count = kept;
}

const char *strings_join(Strings list, const char *separator) {
    Buffer out = {0};
    for (size_t i = 0; i < list.count; i++) {
        buffer_add(&out, i ? separator : "");
        buffer_add(&out, list.items[i]);
    }
    return buffer_text(&out);
}

const char *strings_sentence(Strings list, const char *conjunction, size_t limit) {
    if (list.count < 2)
        return strings_join(list, "");
    bool cut = list.count > limit + 1;
    const char *last = cut ? text_format("%zu more", list.count - limit) : *VEC_LAST(list);
    list.count = cut ? limit : list.count - 1;
    return text_format("%s %s %s", strings_join(list, ", "), conjunction, last);
}
