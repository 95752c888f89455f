// Matches a line against a pattern of the kind that the heading of data/report-lines.tsv describes.
#pragma once

#include "base/text.h"

enum { MOST_CAPTURES = 4, NO_LINE_INDEX = -1 };

typedef struct {
    const char *name; // not terminated: it ends at "}"
    const char *start;
    size_t size;
} Capture;

typedef struct {
    Capture captures[MOST_CAPTURES];
    size_t count;
    int index; // what the first # stood for, or NO_LINE_INDEX
} LineMatch;

// It allocates nothing, and takes time in proportion to the line.
bool line_pattern_match(const char *pattern, const char *line, LineMatch *match);
bool capture_is(const Capture *capture, const char *name);
// The text, without the blanks and quotes around it.
const char *capture_text(const Capture *capture);
