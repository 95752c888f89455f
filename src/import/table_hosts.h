// The cells of a table's column of hosts.
#pragma once

#include "import/table_rows.h"

// Each doubt is reported once for a table.
typedef struct {
    const Table *table;
    bool has_warned_of_cut;
    bool has_noted_unread;
    bool has_noted_dash;
} HostCells;

// The host list that the cell holds, or NULL.
const char *host_cell_read(HostCells *cells, const char *cell, const char *place);
