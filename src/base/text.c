#include "base/text.h"

#include "base/arena.h"

// Any number of this many digits fits in an int.
enum { MOST_NUMBER_DIGITS = 9 };

const char *text_or(const char *value, const char *fallback) {
    return value ? value : fallback;
}

static char lower_case(char c) {
    if (c >= 'A' && c <= 'Z')
        return (char)(c - 'A' + 'a');
    return c;
}

char *text_copy_optional(const char *text) {
    return text ? text_copy(text) : NULL;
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
    return found ? found : text + strlen(text);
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
    return text_starts(text, prefix) ? text + strlen(prefix) : NULL;
}

const char *text_past(const char *text, const char *marker) {
    const char *found = text_find_nocase(text, marker);
    return found ? found + strlen(marker) : NULL;
}

bool text_scan_number(const char **cursor, int *value) {
    int number = 0;
    int size = 0;
    for (; is_digit((*cursor)[size]); size++) {
        if (size == MOST_NUMBER_DIGITS)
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

// Lists of strings.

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
        if (i > 0)
            buffer_add(&out, separator);
        buffer_add(&out, list.items[i]);
    }
    return buffer_text(&out);
}

const char *strings_sentence(Strings list, const char *conjunction, size_t limit) {
    if (list.count < 2)
        return strings_join(list, "");
    const char *last = *VEC_LAST(list);
    size_t shown = list.count - 1;
    // Naming one more item is no longer than saying "1 more".
    if (shown > limit) {
        last = text_format("%zu more", list.count - limit);
        shown = limit;
    }
    list.count = shown;
    return text_format("%s %s %s", strings_join(list, ", "), conjunction, last);
}

// Finds the word that a user meant to type.

enum { LONGEST_COMPARED = 47, LONGEST_SHORT_WORD = 4, SLIPS_IN_SHORT_WORD = 1, SLIPS_IN_WORD = 2 };

// Edits that turn one word into the other, a swap of neighbours counting as one.
static size_t edit_distance(const char *a, const char *b) {
    size_t rows = strlen(a);
    size_t columns = strlen(b);
    if (rows > LONGEST_COMPARED || columns > LONGEST_COMPARED)
        return LONGEST_COMPARED;
    // cost[i][j] is the distance between the first i letters of a and the first j of b.
    size_t cost[LONGEST_COMPARED + 1][LONGEST_COMPARED + 1] = {{0}};
    for (size_t i = 0; i <= rows; i++)
        cost[i][0] = i;
    for (size_t j = 0; j <= columns; j++)
        cost[0][j] = j;
    for (size_t i = 1; i <= rows; i++) {
        for (size_t j = 1; j <= columns; j++) {
            size_t best = size_min(cost[i - 1][j], cost[i][j - 1]) + 1;
            best = size_min(best, cost[i - 1][j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1));
            bool is_swap = i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1];
            if (is_swap)
                best = size_min(best, cost[i - 2][j - 2] + 1);
            cost[i][j] = best;
        }
    }
    return cost[rows][columns];
}

const char *text_closest(const char *word, Strings choices) {
    size_t most_slips = strlen(word) <= LONGEST_SHORT_WORD ? SLIPS_IN_SHORT_WORD : SLIPS_IN_WORD;
    const char *lower = text_lower(word);
    const char *best = NULL;
    size_t best_distance = most_slips + 1;
    FOR_EACH (choice, choices) {
        size_t distance = edit_distance(lower, *choice);
        if (distance < best_distance) {
            best = *choice;
            best_distance = distance;
        }
    }
    return best;
}
