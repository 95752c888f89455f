// A line on a terminal that says how far a long job is. A short job never shows it.
#pragma once

#include <stddef.h>

// Shows "checking file 12: lib/a.so", where `activity` is the first word.
void progress_line_show(const char *activity, size_t file_number, const char *path);
void progress_line_clear(void);
