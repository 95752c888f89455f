// One reader for each kind of input that `gpuarch import` takes.
#pragma once

#include "import/survey.h"
#include "inventory/source.h"

#define SINFO_COMMAND "sinfo -a -N -h -o '%N|%G|%f|%P'"

// Tells the format from the text, and reads it.
void import_source(Survey *survey, Source *source);

typedef struct {
    const char *name;
    Strings lines;
} Input;

// The rest of the text. Line N is item N - 1.
Strings input_lines(Source *source);
const char *input_place(const Input *input, size_t line_index);
// Blank, or a comment.
bool input_line_is_empty(const char *line);

void import_kubernetes(Survey *survey, Source *source);
void import_sinfo(Survey *survey, const Input *input);
// scontrol show node, and slurm.conf.
void import_slurm_records(Survey *survey, const Input *input);
// nvidia-smi, collect_env and CSV, with or without a host before each line.
void import_reports(Survey *survey, const Input *input);
