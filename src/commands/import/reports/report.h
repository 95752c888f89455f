// What one report of keys and values says about a machine, gathered value by value.
#pragma once

#include "commands/import/input.h"
#include "commands/import/reports/line_pattern.h"

typedef struct {
    Input *input;
    SurveyNode node;   // its cards are listed one by one
    const char *place; // of the line at hand
    Remote *remote;
    Strings clues;
    int count;        // of cards, as a scheduler states it
    int total;        // of devices that the report must list
    int more_devices; // that share the line at hand with its first
    bool has_gpu;     // whether or not it names one
    bool has_count;
} MachineReport;

// Whether each value of a matched line is of the kind that its row expects.
bool report_accepts(const MachineReport *report, const LineMatch *match);
// Whether all of the value is read. Of a number, only the first word is.
bool report_reads_whole(const Capture *capture);
void report_take(MachineReport *report, const LineMatch *match);
void report_add_to_survey(MachineReport *report);
