#include "import/table_fit.h"

#include "import/gpu_signs.h"
#include "import/gres.h"
#include "import/table_columns.h"

static bool may_hold_models(ColumnKind kind) {
    return kind == COLUMN_GPU || kind == COLUMN_MODEL || kind == COLUMN_NAME ||
           kind == COLUMN_UNKNOWN;
}

static bool belongs_in(ColumnKind kind, const char *cell) {
    Capability cc;
    Driver driver;
    if (kind == COLUMN_GRES)
        return gres_is_list(cell) || strstr(cell, "gpu:");
    if (kind == COLUMN_LABELS)
        return strchr(cell, '=') && !strchr(cell, ' ');
    if (kind == COLUMN_CAPABILITY)
        return strchr(cell, '.') && capability_parse(cell, &cc);
    if (kind == COLUMN_DRIVER)
        return strchr(cell, '.') && driver_parse(cell, &driver);
    return may_hold_models(kind) && (text_is_gpu_name(cell) || gres_has_gpu(cell));
}

static bool may_be_a_device(const char *cell) {
    return strchr(cell, ' ') && (text_starts_as_drivers_name(cell) || text_is_of_other_maker(cell));
}

static bool may_belong_in(ColumnKind kind, const char *cell) {
    if (kind == COLUMN_NAME && may_be_a_device(cell))
        return true;
    if (kind == COLUMN_INDEX)
        return text_is_made_of(cell, DIGITS);
    if (kind == COLUMN_HOST || kind == COLUMN_NAME)
        return text_looks_like_hosts(without_slot(cell));
    if (kind != COLUMN_GPU)
        return false;
    if (cell_says_none(cell) || text_is_made_of(cell, DIGITS))
        return true;
    return text_names_gpu_model(cell) && !text_ends(cell, ".");
}

// A row of another table may have as many cells, but has them in other places.
static bool is_out_of_place(const Table *table, ColumnKind kind, const char *cell) {
    if (!*cell)
        return false;
    if (kind == COLUMN_GRES)
        return !gres_is_list(cell) && !strstr(cell, "gpu");
    if (kind == COLUMN_HOST && text_is_among(cell, "Total total TOTAL Sum"))
        return true;
    if (kind == COLUMN_DRIVER)
        return text_is_gpu_name(cell);
    if (kind == COLUMN_GPU && table->rows.count && gres_has_gpu(cell))
        return text_is_gpu_name(row_cell(VEC_LAST(table->rows), table_find_column(table, kind)));
    if (kind == COLUMN_INDEX)
        return !is_digit(*cell) && !cell_says_none(cell);
    if (kind == COLUMN_HOST && strchr(cell, ' ') && !text_looks_like_hosts(cell))
        return text_is_gpu_name(cell);
    return kind != COLUMN_GPU && gres_has_gpu(cell) && !table_has_column(table, COLUMN_GRES);
}

static bool has_cell_out_of_place(const Table *table, const TableRow *row) {
    for (size_t column = 0; column < row->cells.count; column++) {
        const char *cell = row->cells.items[column];
        if (column >= table->kinds.count && *cell)
            return true;
        if (column < table->kinds.count && is_out_of_place(table, table->kinds.items[column], cell))
            return true;
    }
    return false;
}

static Fit best_fit(const Table *table, const TableRow *row) {
    Fit best = FIT_NONE;
    for (size_t column = 0; column < table->kinds.count; column++) {
        ColumnKind kind = table->kinds.items[column];
        if (belongs_in(kind, row_cell(row, column)))
            return FIT_STRONG;
        if (best == FIT_NONE && may_belong_in(kind, row_cell(row, column)))
            best = FIT_WEAK;
    }
    return best;
}

Fit table_fit_delimited(const Table *table, const TableRow *row) {
    // A sheet may leave out its last cells, but a line with no delimiter is no row.
    if (has_cell_out_of_place(table, row) || (row->cells.count == 1 && table->kinds.count > 1))
        return FIT_NONE;
    Fit fit = best_fit(table, row);
    if (fit != FIT_NONE || row->cells.count < table->kinds.count || table->kinds.count == 1)
        return fit;
    // Prose has a blank after each comma. So has nvidia-smi, but then its heading has one too.
    const char *line = table->input->lines[row->first_line].text;
    const char *heading = table->input->lines[table->heading_line].text;
    if (strstr(line, ", ") && (!strstr(heading, ", ") || strpbrk(row_cell(row, 1), " :=")))
        return FIT_NONE;
    return FIT_WEAK;
}

// Any line can be cut into the columns, so its cells must look as a program would print them.
Fit table_fit_aligned(const Table *table, const TableRow *row) {
    size_t filled = 0;
    for (size_t column = 0; column < table->kinds.count; column++) {
        ColumnKind kind = table->kinds.items[column];
        const char *cell = row_cell(row, column);
        if (*cell)
            filled++;
        bool holds_names = kind == COLUMN_HOST || kind == COLUMN_NAME || kind == COLUMN_GPU;
        if (holds_names && strchr(cell, ' ') && (kind == COLUMN_HOST || !may_be_a_device(cell)) &&
            !text_is_gpu_name(cell))
            return FIT_NONE;
    }
    if (filled < 2 || has_cell_out_of_place(table, row))
        return FIT_NONE;
    return best_fit(table, row);
}
