// What one report of keys and values says about a machine, gathered value by value.
#pragma once

#include "base/text.h"
#include "commands/import/input.h"

// The patterns of data/report-lines.tsv, whose heading describes them.

enum { MOST_CAPTURES = 4, NO_INDEX = -1 };

typedef struct {
    const char *name; // not terminated: it ends at "}"
    const char *start;
    size_t size;
} Capture;

typedef struct {
    Capture captures[MOST_CAPTURES];
    size_t count;
    int index; // what the first # stood for, or NO_INDEX
} LineMatch;

// It allocates nothing, and takes time in proportion to the line.
bool line_pattern_match(const char *pattern, const char *line, LineMatch *match);
bool capture_is(const Capture *capture, const char *name);
// The text, without the blanks and quotes around it.
const char *capture_text(const Capture *capture);

typedef struct {
    Input *input;
    Node node; // its cards are listed one by one
    Remote *remote;
    Strings clues;
    int count;        // of cards, as a scheduler states it
    int total;        // of devices that the report must list
    int more_devices; // that share the line at hand with its first
    bool has_gpu;     // whether or not it names one
    bool has_count;
} Report;

// Whether each value of a matched line is of the kind that its row expects.
bool report_accepts(const Report *report, const LineMatch *match);
// Whether all of the value is read. Of a number, only the first word is.
bool report_reads_whole(const Capture *capture);
void report_take(Report *report, const LineMatch *match);
void report_add_to_survey(Report *report);
