#include "commands/import/reports/line_pattern.h"

enum { LONGEST_PATTERN_WORD = 256 };

#define ANY_TEXT "..."

static bool is_blank_or_tab(char c) {
    return c == ' ' || c == '\t';
}

static bool are_equal_letters(char a, char b) {
    return a == b || (is_letter(a) && (a ^ b) == ('a' ^ 'A'));
}

static bool at_gap(const char *pattern) {
    return *pattern == '{' || (*pattern == '.' && text_starts(pattern, ANY_TEXT));
}

// Matches one character of a pattern. Returns the rest of the text, or NULL.
static const char *match_character(char wanted, const char *text, LineMatch *match) {
    const char *start = text;
    if (wanted == '~' && !is_blank_or_tab(*text))
        return NULL;
    if (wanted == ' ' || wanted == '~' || wanted == '$') {
        while (is_blank_or_tab(*text))
            text++;
        if (wanted == '$' && *text)
            return NULL;
        return text;
    }
    if (wanted == '%') {
        while (*text && !is_blank_or_tab(*text) && *text != '=' &&
               text - start < LONGEST_PATTERN_WORD)
            text++;
        return text;
    }
    if (wanted == '#') {
        int number;
        if (!text_scan_number(&text, &number))
            return NULL;
        if (match->index == NO_LINE_INDEX)
            match->index = number;
        return text;
    }
    return are_equal_letters(wanted, *start) ? text + 1 : NULL;
}

// Matches the pattern up to its next gap, and moves both cursors when that succeeds.
static bool match_run(const char **pattern, const char **text, LineMatch *match) {
    const char *wanted = *pattern;
    const char *rest = *text;
    int index_before = match->index;
    for (; *wanted && !at_gap(wanted); wanted++) {
        rest = match_character(*wanted, rest, match);
        if (!rest) {
            match->index = index_before;
            return false;
        }
    }
    *pattern = wanted;
    *text = rest;
    return true;
}

// A gap takes as little text as lets the run after it match, and the last one takes the rest.
static bool match_gap(const char **pattern, const char **text, LineMatch *match) {
    Capture capture = {.start = *text};
    if (**pattern == '{') {
        capture.name = *pattern + 1;
        *pattern = strchr(*pattern, '}') + 1;
    } else {
        *pattern += strlen(ANY_TEXT);
    }
    if (!**pattern) {
        capture.size = strlen(*text);
    } else {
        while (!match_run(pattern, text, match)) {
            if (!**text)
                return false;
            // A run of blanks is tried once, so that a padded line takes no longer than another.
            do
                ++*text;
            while (is_blank_or_tab((*text)[-1]) && is_blank_or_tab(**text));
            capture.size = (size_t)(*text - capture.start);
        }
    }
    if (capture.name && match->count < MOST_CAPTURES)
        match->captures[match->count++] = capture;
    return true;
}

bool line_pattern_match(const char *pattern, const char *line, LineMatch *match) {
    match->count = 0;
    match->index = NO_LINE_INDEX;
    if (!match_run(&pattern, &line, match))
        return false;
    while (*pattern)
        if (!match_gap(&pattern, &line, match))
            return false;
    return true;
}

bool capture_is(const Capture *capture, const char *name) {
    return text_starts(capture->name, name) && capture->name[strlen(name)] == '}';
}

const char *capture_text(const Capture *capture) {
    static const char wrapping[] = " \t\"'`*;|";
    const char *start = capture->start;
    const char *end = start + capture->size;
    while (start < end && is_one_of(*start, wrapping))
        start++;
    while (end > start && is_one_of(end[-1], wrapping))
        end--;
    return text_slice(start, (size_t)(end - start));
}
