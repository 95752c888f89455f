// Rows without a heading, whose cells are told by their shape: nvidia-smi's, HTCondor's, and
// host,gpu[,driver].
#include "commands/import/clues.h"
#include "commands/import/gpu_signs.h"
#include "commands/import/tables/table.h"
#include "core/inventory/source.h"
#include "core/names/cloud.h"

#define NO_VALUE "undefined"

enum { SMALLEST_MODEL_NUMBER = 1000 };

// A row whose cells are being told, from left to right.
typedef struct {
    Survey *survey; // optional; without it, no alias is known
    Strings cells;
    ColumnKinds kinds; // of the cells so far
    bool has_host;
    bool has_gpu;
} RowShape;

static bool is_dotted_number(const char *cell) {
    return strchr(cell, '.') && text_is_made_of(cell, DIGITS ".");
}

static bool is_capability(const char *cell) {
    return is_dotted_number(cell) && capability_is_known(capability_of(cell));
}

// "400.00" is a power limit without its unit.
static bool is_driver(const char *cell) {
    Driver driver;
    return is_dotted_number(cell) && driver_parse(cell, &driver) &&
           !text_equal(strchr(cell, '.'), ".00");
}

static bool is_driver_branch(const char *cell) {
    Driver driver;
    return driver_parse(cell, &driver) && driver.parts[0] < SMALLEST_MODEL_NUMBER;
}

static bool has_cell(Strings cells, bool (*test)(const char *)) {
    FOR_EACH (cell, cells)
        if (test(*cell))
            return true;
    return false;
}

// A measure, a bus id, a UUID, a mode or a blank: what else nvidia-smi may have been asked for.
static bool is_smi_detail(const char *cell) {
    return is_digit(*cell) || *cell == '[' || !strchr(cell, ' ');
}

// A name that the catalogue lacks is taken only beside a capability or a driver's full version.
static bool is_name_beside_numbers(const RowShape *shape, const char *cell) {
    if (!is_letter(*cell) || strpbrk(cell, ":=") || text_starts(cell, "GPU-") ||
        text_equal(cell, "N/A"))
        return false;
    bool has_capability = has_cell(shape->cells, is_capability);
    bool has_driver = has_cell(shape->cells, is_driver);
    if (shape->has_host || text_starts(cell, "NVIDIA ") || text_starts(cell, "AMD "))
        return has_capability || has_driver;
    return has_capability && has_driver;
}

// After a host, whatever an inventory takes will do: 3090, hopper, p4d.24xlarge or an alias.
static bool is_name_after_host(const RowShape *shape, const char *cell) {
    if (!shape->survey || shape->kinds.count != 1 || !shape->has_host || strpbrk(cell, ":="))
        return false;
    // A family such as p2 may as well be a partition.
    if (cloud_gpu_of(cell) && !cloud_has_gpu(cell))
        return false;
    bool is_round_number = text_is_made_of(cell, DIGITS) && text_ends(cell, "00");
    const Resolution *named = card_name_resolve(shape->survey, cell);
    return !is_round_number && (named->candidates.count || named->outcome == NAME_FOREIGN);
}

// In "gpu01,A100" the first cell is a host, but in "A100,H100" and "Yes, A100" it is none.
static bool starts_with_host(Strings cells, const char *line) {
    if (cells.count < 2)
        return false;
    const char *first = cells.items[0];
    if (text_is_gpu_name(first))
        return text_looks_like_hosts(first) && text_is_gpu_name(cells.items[1]);
    if (text_looks_like_hosts(first))
        return true;
    bool is_plain_word =
        is_letter(*first) && !strpbrk(first, " :=") && text_equal(first, text_lower(first));
    return is_plain_word && !strstr(line, ", ") && text_is_gpu_name(cells.items[1]);
}

static ColumnKind kind_of_next_cell(const RowShape *shape) {
    const char *cell = shape->cells.items[shape->kinds.count];
    bool is_third_after_host = shape->has_host && shape->kinds.count == 2;
    if (is_capability(cell))
        return COLUMN_GPU_CAPABILITY;
    if (is_driver(cell) || (is_third_after_host && is_driver_branch(cell)))
        return COLUMN_GPU_DRIVER;
    if (text_is_gpu_name(cell) || is_name_after_host(shape, cell))
        return COLUMN_GPU;
    if (!shape->has_gpu && is_name_beside_numbers(shape, cell))
        return COLUMN_GPU;
    return COLUMN_UNKNOWN;
}

// Returns false when a cell shows that the line is prose.
static bool tell_cells(RowShape *shape, bool may_have_details) {
    if (shape->cells.count > TABLE_MOST_COLUMNS)
        return false;
    if (shape->has_host)
        VEC_PUSH(shape->kinds, COLUMN_HOST);
    while (shape->kinds.count < shape->cells.count) {
        ColumnKind kind = kind_of_next_cell(shape);
        if (kind == COLUMN_UNKNOWN && !shape->has_host &&
            !(may_have_details && is_smi_detail(shape->cells.items[shape->kinds.count])))
            return false;
        if (kind == COLUMN_GPU)
            shape->has_gpu = true;
        VEC_PUSH(shape->kinds, kind);
    }
    return true;
}

// `nvidia-smi --query-gpu=compute_cap` prints numbers alone, but so may any log.
static bool holds_only_capabilities(const Input *input) {
    for (size_t i = 0; i < input->count; i++) {
        const char *text = input_text(input, i);
        if (*text && !is_capability(text_trim(text)) && !pasted_is_command(text))
            return false;
    }
    return true;
}

static bool is_gpu_without_name(const Input *input, const RowShape *shape, size_t index) {
    if (!has_cell(shape->cells, is_capability))
        return false;
    if (shape->has_host)
        return shape->kinds.items[1] == COLUMN_GPU_CAPABILITY;
    if (input->remote || has_cell(shape->cells, is_driver))
        return true;
    return index < 2 && holds_only_capabilities(input);
}

static TableRow record_at(const Input *input, size_t index) {
    char delimiter = csv_delimiter_of(input_text(input, index));
    if (!delimiter)
        delimiter = ',';
    return csv_record(input, index, delimiter);
}

// The kinds of the row's cells, or none when it is no such row.
static ColumnKinds shape_of(const Input *input, const TableRow *row) {
    RowShape shape = {.survey = input->survey, .cells = row->cells};
    shape.has_host =
        !input->remote && starts_with_host(row->cells, input_text(input, row->first_line));
    // Only nvidia-smi's rows have further cells and no host, and it parts them with commas.
    char delimiter = csv_delimiter_of(input_text(input, row->first_line));
    bool may_have_details = shape.has_host || !delimiter || delimiter == ',';
    if (tell_cells(&shape, may_have_details) &&
        (shape.has_gpu || is_gpu_without_name(input, &shape, row->first_line)))
        return shape.kinds;
    return (ColumnKinds){0};
}

// Next to a row that is understood, a model that the catalogue lacks is still a model.
static bool is_alike_but_unknown(const GpuTable *table, Strings cells) {
    // In a sheet, some rows may have a driver and others not.
    bool has_usual_width = cells.count == 2 || (cells.count == 3 && is_driver(cells.items[2]));
    if (table->kinds.items[0] == COLUMN_HOST)
        return (has_usual_width || cells.count == table->kinds.count) &&
               text_looks_like_hosts(cells.items[0]) && !strchr(cells.items[1], ':');
    if (cells.count != table->kinds.count)
        return false;
    if (table->kinds.items[0] == COLUMN_GPU_CAPABILITY && cells.count == 1)
        return is_capability(cells.items[0]);
    return text_starts(cells.items[0], "NVIDIA ");
}

static bool bare_row_goes_on(const GpuTable *table, const TableRow *row) {
    ColumnKinds kinds = shape_of(table->input, row);
    if (!kinds.count)
        return is_alike_but_unknown(table, row->cells);
    return kinds.count == table->kinds.count &&
           memcmp(kinds.items, table->kinds.items, kinds.count * sizeof *kinds.items) == 0;
}

static void take_back_rows_above(GpuTable *table, size_t first) {
    for (size_t index = first; index > 0 && !table->input->lines[index - 1].used; index--) {
        TableRow row = record_at(table->input, index - 1);
        if (row.end_line != index || shape_of(table->input, &row).count ||
            !is_alike_but_unknown(table, row.cells))
            return;
        VEC_PUSH(table->rows, row);
    }
}

// Most lines of a log are turned away here, before anything is allocated for them.
static bool may_be_bare_row(const char *line) {
    if (strpbrk(line, ",;\t|"))
        return strpbrk(line, DIGITS) || text_names_gpu_model(line);
    return is_digit(*line) || text_names_gpu_model(line);
}

size_t bare_rows_read(Input *input, size_t first) {
    if (!may_be_bare_row(input_text(input, first)))
        return first;
    TableRow row = record_at(input, first);
    GpuTable table = {.input = input, .style = TABLE_SHEET, .kinds = shape_of(input, &row)};
    if (!table.kinds.count)
        return first;
    take_back_rows_above(&table, first);
    size_t end;
    do {
        VEC_PUSH(table.rows, row);
        end = row.end_line;
        size_t next = input_skip_comments(input, end);
        if (next == input->count)
            break;
        row = record_at(input, next);
    } while (bare_row_goes_on(&table, &row));
    table_import(&table);
    return end;
}

bool is_smi_csv_line(const char *text) {
    if (!strchr(text, ','))
        return false;
    RowShape shape = {.cells = text_fields(text, ',')};
    if (strings_contain(shape.cells, "compute_cap") ||
        strings_contain(shape.cells, "driver_version") || text_starts(text, "name, "))
        return true;
    bool has_numbers = has_cell(shape.cells, is_capability) || has_cell(shape.cells, is_driver);
    if (!has_numbers && !text_starts(text, "NVIDIA ") && !text_starts(text, "Tesla "))
        return false;
    return tell_cells(&shape, true) && (shape.has_gpu || has_cell(shape.cells, is_capability));
}

static bool is_card_count(const char *word) {
    return text_is_made_of(word, DIGITS) && strlen(word) <= strlen("16");
}

static bool is_condor_capability(const char *word) {
    return strchr(word, '.') && capability_valid(capability_of(word));
}

// The host, the count, the model and the capability; none for a line that is no such row.
static Strings condor_cells_of(const char *line) {
    const Strings none = {0};
    if (strpbrk(line, ",:=|;") || !strchr(line, ' '))
        return none;
    const char *host = text_until(line, BLANKS);
    if (!text_looks_like_hosts(without_slot(host)))
        return none;
    Strings words = text_words(line + strlen(host), BLANKS);
    const char *count = "";
    const char *cc = "";
    if (words.count > 1 && is_card_count(words.items[0])) {
        count = words.items[0];
        words.items++;
        words.count--;
    }
    if (words.count > 1 &&
        (is_condor_capability(*VEC_LAST(words)) || text_equal(*VEC_LAST(words), NO_VALUE))) {
        cc = *VEC_LAST(words);
        words.count--;
    }
    const char *model = strings_join(words, " ");
    // A host with two models has no value for either attribute.
    if (!text_is_gpu_name(model) && !(*count && (*cc || text_equal(model, NO_VALUE))))
        return none;
    Strings cells = {0};
    VEC_PUSH(cells, host);
    VEC_PUSH(cells, count);
    VEC_PUSH(cells, model);
    VEC_PUSH(cells, cc);
    return cells;
}

size_t condor_rows_read(Input *input, size_t first) {
    ColumnKind kinds[] = {COLUMN_HOST, COLUMN_CARD_COUNT, COLUMN_GPU, COLUMN_GPU_CAPABILITY};
    GpuTable table = {.input = input, .style = TABLE_LISTING, .kinds = {kinds, COUNT_OF(kinds), 0}};
    size_t end = first;
    for (size_t index = first; index < input->count; index = input_skip_blanks(input, end)) {
        Strings cells = condor_cells_of(input_text(input, index));
        if (!cells.count)
            break;
        end = index + 1;
        VEC_PUSH(table.rows, (TableRow){cells, (uint32_t)index, (uint32_t)end});
    }
    table_import(&table);
    return end;
}
