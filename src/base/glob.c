#include "base/glob.h"

#include "base/text.h"

// What follows the pattern's first element if that matches the character, and else NULL.
static const char *glob_past_character(const char *pattern, char character) {
    if (*pattern == '?')
        return pattern + 1;
    if (pattern[0] == '\\' && pattern[1])
        pattern++;
    return *pattern == character ? pattern + 1 : NULL;
}

// After a mismatch, the last star takes one more character and the match starts again from there.
bool glob_matches(const char *pattern, const char *text) {
    const char *after_star = NULL;
    const char *retry = NULL;
    while (*text) {
        if (*pattern == '*') {
            after_star = ++pattern;
            retry = text;
            continue;
        }
        pattern = glob_past_character(pattern, *text++);
        if (pattern)
            continue;
        if (!after_star)
            return false;
        pattern = after_star;
        text = ++retry;
    }
    return pattern[strspn(pattern, "*")] == '\0';
}

const char *glob_escaped(const char *text) {
    Buffer pattern = {0};
    for (; *text; text++) {
        if (is_one_of(*text, "*?\\"))
            buffer_add_char(&pattern, '\\');
        buffer_add_char(&pattern, *text);
    }
    return buffer_text(&pattern);
}
