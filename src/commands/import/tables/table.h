// The readers of tables. Each finds the rows and cells of its syntax; what the columns mean, and
// what a row adds to the survey, is common to all of them.
#pragma once

#include "commands/import/input.h"

// A Markdown or reStructuredText table.
size_t markup_table_read(Input *input, size_t first);
// A table under a heading: CSV, or columns lined up with blanks, as kubectl and sinfo print them.
size_t headed_table_read(Input *input, size_t first);
// sinfo's rows without a heading.
size_t bare_sinfo_read(Input *input, size_t first);
// The rows of `condor_status -af Machine TotalGpus GPUs_DeviceName GPUs_Capability`, and others
// that start with a host and a count or a model, with blanks between.
size_t condor_rows_read(Input *input, size_t first);
// CSV without a heading: nvidia-smi's, a sheet of host,gpu[,driver], or names alone.
size_t bare_rows_read(Input *input, size_t first);

// Whether the line is the |---|---| under the heading of a Markdown table.
bool is_markdown_rule(const char *text);
// Whether the line is a heading or a row of `nvidia-smi --format=csv`, with more than a name.
bool is_smi_csv_line(const char *text);
