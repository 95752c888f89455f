// Strings in the arena. Letters and digits mean the ASCII ones, whatever the locale.
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#include "base/buffer.h"
#include "base/vec.h"

#define DIGITS "0123456789"
#define BLANKS " \t\r\n"

typedef VEC(const char *) Strings;

static inline bool is_digit(char c) {
    return c >= '0' && c <= '9';
}
static inline bool is_letter(char c) {
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}
static inline bool is_alphanumeric(char c) {
    return is_digit(c) || is_letter(c);
}
static inline bool is_one_of(char c, const char *set) {
    return c && strchr(set, c);
}

static inline size_t size_min(size_t a, size_t b) {
    return a < b ? a : b;
}
static inline size_t size_max(size_t a, size_t b) {
    return a > b ? a : b;
}

// The value, or the fallback when the value is NULL.
const char *text_or(const char *value, const char *fallback);
char *text_copy(const char *text);
// NULL for NULL.
char *text_copy_optional(const char *text);
char *text_slice(const char *start, size_t size);
char *text_format(const char *format, ...) PRINTF_LIKE(1, 2);
char *text_lower(const char *text);
char *text_upper(const char *text);
char *text_trim(const char *text);
// The text up to the first of these characters, or all of it.
char *text_until(const char *text, const char *stops);

bool text_equal(const char *a, const char *b); // NULL equals only NULL
bool text_equal_nocase(const char *a, const char *b);
int text_compare_nocase(const char *a, const char *b);
bool text_starts(const char *text, const char *prefix);
bool text_starts_nocase(const char *text, const char *prefix);
bool text_ends_nocase(const char *text, const char *suffix);
// The first occurrence of the part, in any letter case, or NULL.
const char *text_find_nocase(const char *text, const char *part);
// The first occurrence of the character, or the end of the text.
const char *text_find_or_end(const char *text, char character);
bool text_ends(const char *text, const char *suffix);
bool text_is_made_of(const char *text, const char *characters); // false when empty
// Whether the word is in a list separated by single spaces.
bool text_is_among(const char *word, const char *list);
// What follows the prefix, or NULL when the text does not start with it.
const char *text_after(const char *text, const char *prefix);
// What follows the first occurrence of the marker, in any letter case, or NULL.
const char *text_past(const char *text, const char *marker);

// Reads up to nine digits and moves the cursor past them.
bool text_scan_number(const char **cursor, int *value);
bool text_to_number(const char *text, int *value);
// Orders gpu2 before gpu10.
int text_compare_natural(const char *a, const char *b);
uint64_t bytes_hash(const void *bytes, size_t size);

bool text_is_utf8(const char *text);
// Bytes that are not UTF-8 become U+FFFD. Any other text is returned as it is.
const char *text_as_utf8(const char *text);
// Control characters, those that reorder a line, and bytes that are not UTF-8 become escapes.
const char *text_printable(const char *text);
// The start of someone else's output, short enough for a message.
const char *text_excerpt(const char *text);
const char *text_shell_quoted(const char *text);
// In double quotes, valid in both JSON and YAML. Bytes that are not UTF-8 become U+FFFD.
const char *text_double_quoted(const char *text);
void text_add_double_quoted(Buffer *out, const char *text);
// "1 file", "2 files".
const char *text_counted(size_t count, const char *noun);
// The choice that is a typing slip away from the word, or NULL.
const char *text_closest(const char *word, Strings choices);

// Ends the text at the separator and returns it. *rest moves past the separator, or becomes NULL.
char *text_cut(char **rest, char separator);
// Keeps empty fields, and trims each.
Strings text_fields(const char *text, char separator);
// Splits at any of the separators and drops empty pieces.
Strings text_words(const char *text, const char *separators);

bool strings_contain(Strings list, const char *text);
void strings_add_unique(Strings *list, const char *text);
void strings_add_all(Strings *list, Strings more);
void strings_sort_unique(Strings *list);
const char *strings_join(Strings list, const char *separator);
// "a, b and c", or "a, b and 7 more" past the limit.
const char *strings_sentence(Strings list, const char *conjunction, size_t limit);
