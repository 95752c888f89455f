// What the columns of a table mean.
#pragma once

#include "commands/import/tables/rows.h"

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
