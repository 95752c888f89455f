// Nothing marks the end of a table under a heading, so each line below it is judged.
#pragma once

#include "import/table_rows.h"

typedef enum {
    FIT_NONE,
    FIT_WEAK,   // nothing speaks against it
    FIT_STRONG, // it has a model, a GRES, a capability or a driver where one belongs
} Fit;

// For a record of CSV.
Fit table_fit_delimited(const Table *table, const TableRow *row);
// For a line whose words were given to the columns that they stand under.
Fit table_fit_aligned(const Table *table, const TableRow *row);
