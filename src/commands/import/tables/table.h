// A table in cells. Each reader finds the rows and cells of its syntax; what the columns mean, and
// what a row adds to the survey, is common to all of them.
#pragma once

#include "commands/import/readers.h"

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

// What the columns mean.

ColumnKind column_kind_of(const char *heading);
// Sets the kinds by the headings alone.
void table_name_columns(GpuTable *table);
// Whether these cells are the heading of a table that could list GPUs.
bool cells_are_gpu_heading(Strings cells);
// Corrects the kinds by what the rows hold. Returns whether any column tells of GPUs.
bool table_settle_columns(GpuTable *table);
// Names the columns that are not read, in a note.
void table_note_ignored_columns(const GpuTable *table);
// HTCondor calls a share of the host gpu01 slot1@gpu01.
const char *without_slot(const char *host);
// Whether a cell says that there is no GPU: "none", "-", "0".
bool cell_says_none(const char *cell);

// Nothing marks the end of a table under a heading, so each line below it is judged.

typedef enum {
    FIT_NONE,
    FIT_WEAK,   // nothing speaks against it
    FIT_STRONG, // it has a model, a GRES, a capability or a driver where one belongs
} Fit;

// For a record of CSV.
Fit table_fit_delimited(const GpuTable *table, const TableRow *row);
// For a line whose words were given to the columns that they stand under. If it lines up
// with the heading exactly, it needs no telling cell.
Fit table_fit_aligned(const GpuTable *table, const TableRow *row, bool lines_up);

// Records of CSV, by RFC 4180.

// The likeliest delimiter of a heading or a row, or 0 when it has none. A semicolon, a tab or a bar
// outranks a comma, which beside them is a decimal one or parts a list.
char csv_delimiter_of(const char *line);
// The record that starts at this line. A quoted cell may hold delimiters and line ends. The commas
// inside a host list's brackets part no cells either. Each cell is trimmed.
TableRow csv_record(const Input *input, size_t first, char delimiter);

// Columns that are lined up with blanks.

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

// A column width cuts sinfo's values without a mark, so gpu:v100:2,gpu:t4:2 may read as gpu:v100:2.
// A GRES that may have been cut is an error. Of features that may have been, the last is dropped,
// since "a10" may be what is left of "a100". The delimiter is ' ' where only blanks part the
// columns.
void table_import_unless_cut(GpuTable *table, char delimiter);
