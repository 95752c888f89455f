// The one rule for text that no reader used. A line or a cell counts if it holds a word of the
// catalogue. If what it names is in the result, that is a note; otherwise the import is incomplete.
#pragma once

#include "commands/import/input.h"
#include "core/model/fleet.h"

// What the lines of one input were, for the message where none of them is recognised.
typedef struct {
    bool has_content;
    bool has_used_line;
    const char *cause; // why it cannot be read; optional
    const char *cause_place;
    const char *gpu_line; // the first line that names a GPU; optional
    const char *gpu_line_place;
} InputSummary;

// Enters the lines that the readers have finished with.
void unused_lines_enter(const Input *input, InputSummary *summary);
// Enters a cell of a column that is not read. A row that has cards accounts for its resources.
// Under a heading such as "notes", the sheet itself says that the cell is a remark, which only
// warns.
void unused_cell_enter(Survey *survey, const char *cell, const char *place, bool row_has_cards,
                       bool is_remark);
// Enters a line of cloud configuration whose value is a variable, which some input must define.
void unused_variable_enter(const Input *input, size_t index, const char *variable);
void input_report_unrecognised(const Input *input, const InputSummary *summary);

// Applies the rule, once all inputs are folded into this fleet. Returns what is missing from it,
// as it has been reported.
Strings unused_lines_judge(Survey *survey, Fleet fleet);
