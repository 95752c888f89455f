// CSV without a heading, whose cells are told by their shape.
#include "import/table.h"

#include "import/csv.h"
#include "import/gpu_signs.h"

static bool is_capability(const char *cell) {
    return strchr(cell, '.') && text_is_made_of(cell, DIGITS ".") &&
           version_known(architecture_of(capability_of(cell))->first);
}

static bool is_driver(const char *cell) {
    Driver driver;
    return strchr(cell, '.') && text_is_made_of(cell, DIGITS ".") && driver_parse(cell, &driver);
}

static bool has_cell(Strings cells, bool (*test)(const char *)) {
    FOR_EACH (cell, cells)
        if (test(*cell))
            return true;
    return false;
}

// A measure, a bus id, a UUID, a mode or a blank: what else nvidia-smi may have been asked for.
static bool is_detail(const char *cell) {
    return !*cell || is_digit(*cell) || *cell == '[' || !strchr(cell, ' ');
}

// A name that the catalogue lacks is taken only beside a capability or a driver's full version.
static bool is_name_beside_numbers(const char *cell, Strings cells) {
    if (!is_letter(*cell) || strpbrk(cell, ":=") || text_starts(cell, "GPU-") ||
        text_equal(cell, "N/A"))
        return false;
    if (text_starts(cell, "NVIDIA ") || text_starts(cell, "AMD "))
        return has_cell(cells, is_capability) || has_cell(cells, is_driver);
    return has_cell(cells, is_capability) && has_cell(cells, is_driver);
}

static bool is_bare_model_number(const char *cell) {
    return text_is_made_of(cell, DIGITS) && !text_ends(cell, "00") &&
           catalogue_resolve(cell).candidates.count;
}

// In "gpu01,A100" the first cell is a host, but in "A100,H100" and "Yes, A100" it is none.
static bool starts_with_host(Strings cells, const char *line) {
    if (cells.count < 2 || !*cells.items[0])
        return false;
    const char *first = cells.items[0];
    if (text_is_gpu_name(first) &&
        !(text_looks_like_hosts(first) && text_is_gpu_name(cells.items[1])))
        return false;
    if (text_looks_like_hosts(first))
        return true;
    return is_letter(*first) && !strpbrk(first, " :=") && !strstr(line, ", ") &&
           text_equal(first, text_lower(first));
}

static ColumnKind kind_of_cell(const char *cell, const ColumnKinds *before, Strings cells) {
    bool follows_host = before->count == 1 && before->items[0] == COLUMN_HOST;
    bool has_gpu = false;
    FOR_EACH (kind, *before)
        if (*kind == COLUMN_GPU)
            has_gpu = true;
    Driver driver;
    if (is_capability(cell))
        return COLUMN_CAPABILITY;
    // In host,gpu,driver the branch alone will do.
    if (is_driver(cell) || (before->count == 2 && before->items[0] == COLUMN_HOST &&
                            driver_parse(cell, &driver) && driver.parts[0] < 1000))
        return COLUMN_DRIVER;
    if (text_is_gpu_name(cell) || (follows_host && is_bare_model_number(cell)) ||
        (!has_gpu && is_name_beside_numbers(cell, cells)))
        return COLUMN_GPU;
    return COLUMN_UNKNOWN;
}

// The kinds of the row's cells, or none when it is no such row.
static ColumnKinds shape_of(Strings cells, const char *line, const Remote *remote) {
    ColumnKinds kinds = {0};
    bool tells_of_gpu = false;
    if (!remote && starts_with_host(cells, line))
        VEC_PUSH(kinds, COLUMN_HOST);
    while (kinds.count < cells.count) {
        const char *cell = cells.items[kinds.count];
        ColumnKind kind = kind_of_cell(cell, &kinds, cells);
        if (kind == COLUMN_UNKNOWN && !is_detail(cell) &&
            !(kinds.count && kinds.items[0] == COLUMN_HOST))
            return (ColumnKinds){0};
        if (kind == COLUMN_GPU ||
            (kind == COLUMN_CAPABILITY && (remote || has_cell(cells, is_driver) ||
                                           (kinds.count == 1 && kinds.items[0] == COLUMN_HOST))))
            tells_of_gpu = true;
        VEC_PUSH(kinds, kind);
    }
    if (!tells_of_gpu)
        return (ColumnKinds){0};
    return kinds;
}

// Below a row of host,gpu, a model that the catalogue lacks is still a model.
static bool goes_on_with_unknown_model(const Table *table, Strings cells) {
    if (cells.count != table->kinds.count)
        return false;
    if (table->kinds.items[0] == COLUMN_HOST)
        return text_looks_like_hosts(cells.items[0]) && !strchr(cells.items[1], ':');
    return text_starts(cells.items[0], "NVIDIA ");
}

static bool are_equal_shapes(ColumnKinds a, ColumnKinds b) {
    return a.count == b.count && memcmp(a.items, b.items, a.count * sizeof *a.items) == 0;
}

static char delimiter_or_comma(const char *line) {
    char delimiter = csv_delimiter_of(line);
    if (!delimiter)
        return ',';
    return delimiter;
}

size_t bare_rows_read(Input *input, size_t first) {
    Table table = {.input = input, .style = TABLE_SHEET};
    size_t end = first;
    for (size_t index = first; index < input->count; index = input_skip_comments(input, end)) {
        const char *line = input_text(input, index);
        if (!table.rows.count && !strpbrk(line, DIGITS) && !text_names_gpu_model(line))
            break;
        TableRow row = csv_record(input, index, delimiter_or_comma(line));
        ColumnKinds kinds = shape_of(row.cells, line, input->remote);
        if (!table.rows.count)
            table.kinds = kinds;
        if (!table.kinds.count)
            break;
        if (kinds.count && !are_equal_shapes(kinds, table.kinds))
            break;
        if (!kinds.count && !goes_on_with_unknown_model(&table, row.cells))
            break;
        VEC_PUSH(table.rows, row);
        end = row.end_line;
    }
    table_import(&table);
    return end;
}

bool is_smi_csv_line(const char *text) {
    static const Remote any_host;
    if (!strchr(text, ','))
        return false;
    Strings cells = text_fields(text, ',');
    if (strings_contain(cells, "compute_cap") || strings_contain(cells, "driver_version") ||
        text_starts(text, "name, "))
        return true;
    if (!has_cell(cells, is_capability) && !has_cell(cells, is_driver) &&
        !text_starts(text, "NVIDIA ") && !text_starts(text, "Tesla "))
        return false;
    return shape_of(cells, text, &any_host).count > 0;
}
