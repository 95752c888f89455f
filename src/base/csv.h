// CSV, by RFC 4180.
#pragma once

#include "base/text.h"

// Reads the cell at the cursor as it is written, and leaves the cursor at the delimiter, the line
// end or the NUL that ends the cell. A cell in quotes may hold delimiters and line ends.
const char *csv_read_cell(const char **cursor, char delimiter);
// Adds the text of a quoted cell to `cell`, from just past the opening quote. Returns what follows
// the closing quote, or NULL when the text ends first; the cell may then go on in a further text.
const char *csv_read_quoted(const char *text, Buffer *cell);
