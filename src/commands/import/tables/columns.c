// What the columns of a table mean, and which lines are its rows.
#include "base/arena.h"
#include "base/embedded.h"
#include "commands/import/gpu_signs.h"
#include "commands/import/slurm/slurm.h"
#include "commands/import/tables/table.h"
#include "core/names/cloud.h"

enum { LONGEST_HEADING = 60, MOST_NAMED_COLUMNS = 12 };
enum { TABLE_MEANING = 0, TABLE_HEADINGS = 1, TABLE_WIDTH = 2 };

static const char *const COLUMN_KIND_NAMES[COLUMN_KIND_COUNT] = {
    [COLUMN_UNKNOWN] = "",          [COLUMN_HOST] = "host",
    [COLUMN_ANY_NAME] = "name",     [COLUMN_GPU] = "gpu",
    [COLUMN_ANY_MODEL] = "model",   [COLUMN_GPU_CAPABILITY] = "capability",
    [COLUMN_GPU_DRIVER] = "driver", [COLUMN_CARD_COUNT] = "count",
    [COLUMN_TOTAL] = "total",       [COLUMN_INDEX] = "index",
    [COLUMN_TAGS] = "tags",         [COLUMN_GRES] = "gres",
    [COLUMN_FEATURES] = "features", [COLUMN_LABELS] = "labels",
    [COLUMN_INSTANCE] = "instance", [COLUMN_REMARK] = "remark",
};

static Map kind_by_heading;

static void load_headings(void) {
    Rows rows = embedded_table("data/columns.tsv", TABLE_WIDTH);
    FOR_EACH (row, rows) {
        ColumnKind *kind = arena_alloc(sizeof *kind);
        while (*kind < COLUMN_REMARK &&
               !text_equal(COLUMN_KIND_NAMES[*kind], row->items[TABLE_MEANING]))
            ++*kind;
        Strings headings = text_words(row->items[TABLE_HEADINGS], " ");
        FOR_EACH (heading, headings)
            map_set(&kind_by_heading, *heading, kind);
    }
}

// "GPU Model (2024)" becomes gpu_model, and "GPU 2" becomes gpu.
static void normalise_heading(const char *heading, char word[LONGEST_HEADING + 1]) {
    size_t size = 0;
    for (const char *c = heading; *c && !is_one_of(*c, "([") && size < LONGEST_HEADING; c++) {
        if (is_letter(*c))
            word[size++] = (char)(*c | ('a' - 'A'));
        else if (is_digit(*c))
            word[size++] = *c;
        else if (size && word[size - 1] != '_')
            word[size++] = '_';
    }
    word[size] = '\0';
    bool is_numbered_gpu = text_starts(word, "gpu") && size > 1 && is_digit(word[size - 1]) &&
                           !is_digit(word[size - 2]);
    if (is_numbered_gpu)
        size--;
    while (size && word[size - 1] == '_')
        size--;
    word[size] = '\0';
}

ColumnKind column_kind_of(const char *heading) {
    static bool loaded;
    arena_load_once(&loaded, load_headings);
    char word[LONGEST_HEADING + 1];
    normalise_heading(heading, word);
    const ColumnKind *kind = map_get(&kind_by_heading, word);
    if (!kind)
        return COLUMN_UNKNOWN;
    if (*kind == COLUMN_GPU && strchr(heading, '#'))
        return COLUMN_CARD_COUNT;
    return *kind;
}

void table_name_columns(GpuTable *table) {
    FOR_EACH (heading, table->headings)
        VEC_PUSH(table->kinds, column_kind_of(*heading));
    // In LSF's `bhosts -gpu`, it numbers a host's cards. Elsewhere it may number anything.
    if (table->headings.count > 1 && text_equal(table->headings.items[0], "HOST_NAME") &&
        text_equal(table->headings.items[1], "ID"))
        table->kinds.items[1] = COLUMN_INDEX;
}

static bool may_tell_of_gpus(ColumnKind kind) {
    return kind == COLUMN_GPU || kind == COLUMN_GPU_CAPABILITY || kind == COLUMN_CARD_COUNT ||
           kind == COLUMN_GRES || kind == COLUMN_LABELS || kind == COLUMN_INSTANCE;
}

static bool may_name_the_subject(ColumnKind kind) {
    return kind == COLUMN_ANY_NAME || kind == COLUMN_ANY_MODEL || kind == COLUMN_HOST;
}

bool cells_are_gpu_heading(Strings cells) {
    bool is_promising = false;
    FOR_EACH (cell, cells) {
        ColumnKind kind = column_kind_of(*cell);
        // Of numbers, only a year may be a heading.
        bool is_number = text_is_made_of(*cell, DIGITS ".") &&
                         !(text_starts(*cell, "20") && strlen(*cell) == strlen("2026"));
        bool is_value =
            is_number || gres_is_list(*cell) || (kind == COLUMN_UNKNOWN && text_shows_gpu(*cell));
        if (is_value)
            return false;
        // "gpu2" may be a second column of GPUs, but may as well be a host.
        if (!strpbrk(*cell, DIGITS) && (may_tell_of_gpus(kind) || may_name_the_subject(kind)))
            is_promising = true;
    }
    return is_promising;
}

const char *without_slot(const char *host) {
    return text_or(text_past(host, "@"), host);
}

bool cell_says_none(const char *cell) {
    static const char *const words[] = {"none", "<none>", "no", "no gpu",       "no gpus",
                                        "0",    "-",      "--", "\xe2\x80\x93", "\xe2\x80\x94"};
    for (size_t i = 0; i < COUNT_OF(words); i++)
        if (text_equal_nocase(cell, words[i]))
            return true;
    return text_starts_nocase(cell, "cpu") && !is_digit(cell[strlen("cpu")]) &&
           !text_names_gpu_model(cell);
}

typedef bool (*CellTest)(const char *cell);

typedef struct {
    size_t filled;
    size_t passed;
} CellCount;

static CellCount count_cells(const GpuTable *table, size_t column, CellTest test) {
    CellCount result = {0};
    FOR_EACH (row, table->rows) {
        const char *cell = row_cell(row, column);
        if (!*cell || cell_says_none(cell) || text_equal_nocase(cell, "n/a"))
            continue;
        result.filled++;
        result.passed += test(cell);
    }
    return result;
}

static bool holds_only(const GpuTable *table, size_t column, CellTest test) {
    CellCount result = count_cells(table, column, test);
    return result.filled && result.passed == result.filled;
}

static bool holds_any(const GpuTable *table, size_t column, CellTest test) {
    return count_cells(table, column, test).passed > 0;
}

static bool holds_mostly(const GpuTable *table, size_t column, CellTest test) {
    CellCount result = count_cells(table, column, test);
    return result.passed * 2 > result.filled;
}

// 3090 is a model, and 8 a count.
static bool is_small_number(const char *cell) {
    return text_is_made_of(cell, DIGITS) && strlen(cell) <= strlen("128");
}

static bool starts_with_digit(const char *cell) {
    return is_digit(*cell);
}

static bool may_name_a_gpu(const char *cell) {
    return text_names_gpu_model(cell) ||
           (strlen(cell) == strlen("3090") && text_is_made_of(cell, DIGITS) &&
            catalogue_resolve(cell).candidates.count);
}

// Those of Kubernetes have a domain, as in kubernetes.io/os=linux.
static bool has_labels(const char *cell) {
    return strchr(cell, '=') && strchr(cell, '/');
}

static bool is_no_capability(const char *cell) {
    return !strpbrk(cell, DIGITS);
}

static ColumnKind kind_by_content(const GpuTable *table, size_t column) {
    ColumnKind kind = table->kinds.items[column];
    if (kind == COLUMN_GPU && holds_only(table, column, is_small_number))
        return COLUMN_CARD_COUNT;
    if (kind == COLUMN_GPU && holds_any(table, column, gres_has_gpu))
        return COLUMN_GRES;
    if (kind == COLUMN_ANY_MODEL && holds_any(table, column, may_name_a_gpu))
        return COLUMN_GPU;
    // sinfo's NODES is how many there are.
    bool is_misnamed =
        kind == COLUMN_ANY_MODEL ||
        (kind == COLUMN_HOST && holds_only(table, column, is_small_number)) ||
        (kind == COLUMN_HOST && table->style == TABLE_DOCUMENT &&
         holds_only(table, column, starts_with_digit)) ||
        (kind == COLUMN_LABELS && !holds_any(table, column, has_labels)) ||
        (kind == COLUMN_INSTANCE && !holds_any(table, column, cloud_has_gpu)) ||
        (kind == COLUMN_GPU_CAPABILITY && holds_only(table, column, is_no_capability));
    return is_misnamed ? COLUMN_UNKNOWN : kind;
}

static bool names_its_gpus(const GpuTable *table) {
    return table_has_column(table, COLUMN_GPU) || table_has_column(table, COLUMN_GRES) ||
           table_has_column(table, COLUMN_LABELS);
}

// "name" is the GPU's for nvidia-smi, and the host's for kubectl.
static void settle_name_column(GpuTable *table) {
    size_t column = table_find_column(table, COLUMN_ANY_NAME);
    if (column == table->kinds.count)
        return;
    ColumnKind *kind = &table->kinds.items[column];
    bool may_list_devices =
        table->style == TABLE_SHEET ||
        (table->style == TABLE_LISTING && holds_any(table, column, text_is_gpu_name));
    bool is_of_one_machine = may_list_devices && !table_has_column(table, COLUMN_HOST) &&
                             (table_has_column(table, COLUMN_GPU_CAPABILITY) ||
                              table_has_column(table, COLUMN_GPU_DRIVER));
    // In a document, "Name" may as well be that of a cluster or a queue.
    bool may_name_hosts =
        table->style != TABLE_DOCUMENT || holds_mostly(table, column, text_looks_like_hosts);
    if (!names_its_gpus(table) &&
        (holds_mostly(table, column, text_is_gpu_name) || is_of_one_machine))
        *kind = COLUMN_GPU;
    else if (!table_has_column(table, COLUMN_HOST) && may_name_hosts)
        *kind = COLUMN_HOST;
    else
        *kind = COLUMN_UNKNOWN;
}

// A column under an unknown heading lists the GPUs if no other does, and most of its cells name
// one.
static void find_gpu_column(GpuTable *table) {
    for (size_t column = 0; column < table->kinds.count && !names_its_gpus(table); column++)
        if (table->kinds.items[column] == COLUMN_UNKNOWN &&
            holds_mostly(table, column, text_is_gpu_name))
            table->kinds.items[column] = COLUMN_GPU;
}

// Only GPUs may have several columns.
static void drop_repeated_kinds(GpuTable *table) {
    bool seen[COLUMN_KIND_COUNT] = {0};
    FOR_EACH (kind, table->kinds) {
        if (seen[*kind] && *kind != COLUMN_GPU && *kind != COLUMN_REMARK)
            *kind = COLUMN_UNKNOWN;
        seen[*kind] = true;
    }
}

bool table_settle_columns(GpuTable *table) {
    for (size_t column = 0; column < table->kinds.count; column++)
        table->kinds.items[column] = kind_by_content(table, column);
    drop_repeated_kinds(table);
    settle_name_column(table);
    find_gpu_column(table);
    if (names_its_gpus(table) || table_has_column(table, COLUMN_INSTANCE))
        return true;
    // A document may count GPUs or list capabilities for any purpose, unless it does so by host.
    bool is_of_machines = table->style != TABLE_DOCUMENT || table_has_column(table, COLUMN_HOST);
    return is_of_machines && (table_has_column(table, COLUMN_GPU_CAPABILITY) ||
                              table_has_column(table, COLUMN_CARD_COUNT));
}

// NULL for a column that has neither a heading nor a value in the first row.
static const char *column_in_words(const GpuTable *table, size_t column) {
    if (column < table->headings.count && *table->headings.items[column])
        return text_format("'%s'", text_excerpt(table->headings.items[column]));
    if (*row_cell(table->rows.items, column))
        return text_format("number %zu", column + 1);
    return NULL;
}

void table_note_ignored_columns(const GpuTable *table) {
    Strings ignored = {0};
    for (size_t column = 0; column < table->kinds.count && table->rows.count; column++) {
        ColumnKind kind = table->kinds.items[column];
        if ((kind == COLUMN_UNKNOWN || kind == COLUMN_REMARK) && column_in_words(table, column))
            VEC_PUSH(ignored, column_in_words(table, column));
    }
    if (!ignored.count)
        return;
    // pdsh repeats one table for every host.
    Survey *survey = table->input->survey;
    const char *list = strings_sentence(ignored, "and", MOST_NAMED_COLUMNS);
    if (!survey_is_first(survey, list))
        return;
    size_t line = table->headings.count ? table->heading_line : table->rows.items[0].first_line;
    Diagnostic *note = diag_add(survey->diags, "ignored-columns", "ignored %s: %s",
                                text_counted(ignored.count, "column"), list);
    note->place = input_place(table->input, line);
}

static bool may_hold_models(ColumnKind kind) {
    return kind == COLUMN_GPU || kind == COLUMN_ANY_MODEL || kind == COLUMN_ANY_NAME ||
           kind == COLUMN_UNKNOWN;
}

static bool belongs_in(ColumnKind kind, const char *cell) {
    Capability cc;
    Driver driver;
    if (kind == COLUMN_GRES)
        return gres_is_list(cell) || strstr(cell, "gpu:");
    if (kind == COLUMN_LABELS)
        return strchr(cell, '=') && !strchr(cell, ' ');
    if (kind == COLUMN_GPU_CAPABILITY)
        return strchr(cell, '.') && capability_parse(cell, &cc);
    if (kind == COLUMN_GPU_DRIVER)
        return strchr(cell, '.') && driver_parse(cell, &driver);
    return may_hold_models(kind) && (text_is_gpu_name(cell) || gres_has_gpu(cell));
}

static bool may_be_a_device(const char *cell) {
    return strchr(cell, ' ') && (text_starts_as_drivers_name(cell) || text_is_of_other_maker(cell));
}

static bool may_belong_in(ColumnKind kind, const char *cell) {
    if (kind == COLUMN_ANY_NAME && may_be_a_device(cell))
        return true;
    if (kind == COLUMN_INDEX)
        return text_is_made_of(cell, DIGITS);
    if (kind == COLUMN_HOST || kind == COLUMN_ANY_NAME)
        return text_looks_like_hosts(without_slot(cell));
    if (kind != COLUMN_GPU)
        return false;
    if (cell_says_none(cell) || text_is_made_of(cell, DIGITS))
        return true;
    return text_names_gpu_model(cell) && !text_ends(cell, ".");
}

// A row of another table may have as many cells, but has them in other places.
static bool is_out_of_place(const GpuTable *table, ColumnKind kind, const char *cell) {
    if (!*cell)
        return false;
    if (kind == COLUMN_GRES)
        return !gres_is_list(cell) && !strstr(cell, "gpu");
    if (kind == COLUMN_HOST && text_is_among(cell, "Total total TOTAL Sum"))
        return true;
    if (kind == COLUMN_GPU_DRIVER)
        return text_is_gpu_name(cell);
    if (kind == COLUMN_GPU && table->rows.count && gres_has_gpu(cell))
        return text_is_gpu_name(row_cell(VEC_LAST(table->rows), table_find_column(table, kind)));
    if (kind == COLUMN_INDEX)
        return !is_digit(*cell) && !cell_says_none(cell);
    if (kind == COLUMN_HOST && strchr(cell, ' ') && !text_looks_like_hosts(cell))
        return text_is_gpu_name(cell);
    return kind != COLUMN_GPU && gres_has_gpu(cell) && !table_has_column(table, COLUMN_GRES);
}

static bool has_cell_out_of_place(const GpuTable *table, const TableRow *row) {
    for (size_t column = 0; column < row->cells.count; column++) {
        const char *cell = row->cells.items[column];
        if (column >= table->kinds.count && *cell)
            return true;
        if (column < table->kinds.count && is_out_of_place(table, table->kinds.items[column], cell))
            return true;
    }
    return false;
}

static Fit best_fit(const GpuTable *table, const TableRow *row) {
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

Fit table_fit_delimited(const GpuTable *table, const TableRow *row) {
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
Fit table_fit_aligned(const GpuTable *table, const TableRow *row, bool lines_up) {
    size_t filled = 0;
    for (size_t column = 0; column < table->kinds.count; column++) {
        ColumnKind kind = table->kinds.items[column];
        const char *cell = row_cell(row, column);
        if (*cell)
            filled++;
        bool holds_names = kind == COLUMN_HOST || kind == COLUMN_ANY_NAME || kind == COLUMN_GPU;
        if (holds_names && strchr(cell, ' ') && (kind == COLUMN_HOST || !may_be_a_device(cell)) &&
            !text_is_gpu_name(cell))
            return FIT_NONE;
    }
    if (filled < 2 || has_cell_out_of_place(table, row))
        return FIT_NONE;
    Fit fit = best_fit(table, row);
    return fit == FIT_NONE && lines_up ? FIT_WEAK : fit;
}
