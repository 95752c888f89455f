// The one reader of the formats that are lines of keys and values: nvidia-smi -L and -q,
// collect_env, deviceQuery, lspci, pbsnodes and the others of data/report-lines.tsv.
// A report goes on across the lines that it does not know, which stay unused.
#pragma once

#include "commands/import/input.h"

typedef struct KeyValues KeyValues;

KeyValues *key_values_start(Input *input);
// Returns false for a line that no row describes. One that names a further model stays unused.
bool key_values_read(KeyValues *reader, size_t index);
// Adds the report being read, if there is one, to the survey.
void key_values_end_report(KeyValues *reader);

// The BlockReader of the table that nvidia-smi prints by default.
size_t smi_table_read(Input *input, size_t first);

// Whether the line is one that only a program which lists a machine's GPUs prints.
bool key_values_is_from_a_gpu_tool(const char *line);
// Whether the line would start a report of any format.
bool key_values_would_open(const char *line);
