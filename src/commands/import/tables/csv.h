// Records of CSV, by RFC 4180.
#pragma once

#include "commands/import/tables/rows.h"

// The likeliest delimiter of a heading or a row, or 0 when it has none. A semicolon, a tab or a bar
// outranks a comma, which beside them is a decimal one or parts a list.
char csv_delimiter_of(const char *line);
// The record that starts at this line. A quoted cell may hold delimiters and line ends. The commas
// inside a host list's brackets part no cells either. Each cell is trimmed.
TableRow csv_record(const Input *input, size_t first, char delimiter);
