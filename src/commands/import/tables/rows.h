// A table in cells, whatever its syntax was.
#pragma once

#include "commands/import/input.h"

// A wider row is no table's, and stays unused.
enum { TABLE_MOST_COLUMNS = 256 };

// data/columns.tsv says what each means.
typedef enum {
    COLUMN_UNKNOWN,
    COLUMN_HOST,
    COLUMN_ANY_NAME,
    COLUMN_GPU,
    COLUMN_ANY_MODEL,
    COLUMN_GPU_CAPABILITY,
    COLUMN_GPU_DRIVER,
    COLUMN_CARD_COUNT,
    COLUMN_TOTAL,
    COLUMN_INDEX,
    COLUMN_TAGS,
    COLUMN_GRES,
    COLUMN_FEATURES,
    COLUMN_LABELS,
    COLUMN_INSTANCE,
    COLUMN_REMARK,
    COLUMN_KIND_COUNT,
} ColumnKind;

typedef VEC(ColumnKind) ColumnKinds;

typedef enum {
    TABLE_SHEET,    // CSV: each row is meant as a statement about GPUs, so a bad one is an error
    TABLE_LISTING,  // a program's output
    TABLE_DOCUMENT, // written for people, so a row that makes no sense stays unused
} TableStyle;

typedef struct {
    Strings cells;
    uint32_t first_line; // as an index of the input
    uint32_t end_line;
} TableRow;

typedef struct {
    Input *input;
    TableStyle style;
    Strings headings; // empty when the table has none
    size_t heading_line;
    bool quotes_cells; // of sinfo's rows, so that a comma always parts two columns
    ColumnKinds kinds;
    VEC(TableRow) rows;
} GpuTable;

// "" for a cell that the row lacks.
const char *row_cell(const TableRow *row, size_t column);
// The index of the first column of this kind, or the count of columns.
size_t table_find_column(const GpuTable *table, ColumnKind kind);
bool table_has_column(const GpuTable *table, ColumnKind kind);
// Adds each row to the survey, and marks its lines as used.
void table_import(GpuTable *table);
