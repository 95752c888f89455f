// Columns that are lined up with blanks.
#pragma once

#include "base/text.h"

typedef struct {
    size_t start;
    size_t end;
} ColumnSpan;

typedef VEC(ColumnSpan) ColumnSpans;

// Where each word of the line is.
ColumnSpans aligned_words(const char *line);
// Gives each word of the line to the column that it stands under, and joins those of one column.
// There must be a column.
Strings aligned_cells(const char *line, ColumnSpans columns);
// Whether two blanks in a row stand between words.
bool aligned_is_padded(const char *line);
