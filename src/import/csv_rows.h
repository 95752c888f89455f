// Rows of `nvidia-smi --format=csv`, and of a host,gpu[,driver] sheet.
#pragma once

#include "import/survey.h"

typedef enum {
    CSV_OTHER,
    CSV_HOST,
    CSV_GPU,
    CSV_CC,
    CSV_DRIVER,
    CSV_COUNT,
    CSV_TAGS,
    CSV_FIELD_COUNT
} CsvField;

// The meaning of each column, once a heading has been seen.
typedef VEC(CsvField) CsvHeading;

typedef struct {
    const char *field[CSV_FIELD_COUNT]; // NULL where there is no such column
} CsvRow;

typedef enum { CSV_IS_HEADING, CSV_IS_ROW, CSV_IS_NEITHER } CsvLine;

// Without a heading, columns are told by the shape of their values.
CsvLine csv_read_line(const char *line, CsvHeading *heading, bool may_name_host, CsvRow *row);
// `own` is the node for a row that names no host.
void csv_add_row(Survey *survey, Node *own, const CsvRow *row, const char *place);
