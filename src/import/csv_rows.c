#include "import/csv_rows.h"

// A semicolon or tab outside quotes, since a comma beside them is a decimal one; else a comma.
static char delimiter_of(const char *line) {
    bool quoted = false;
    for (const char *c = line; *c; c++) {
        quoted ^= *c == '"';
        if (!quoted && is_one_of(*c, ";\t"))
            return *c;
    }
    return ',';
}

// The commas inside a host list's brackets do not part cells either.
static Strings split_cells(const char *line) {
    char delimiter = delimiter_of(line);
    Strings cells = {0};
    Buffer cell = {0};
    bool quoted = false, bracketed = false;
    for (const char *c = line;; c++) {
        bracketed = *c == '[' ? strchr(c, ']') != NULL : bracketed && *c != ']';
        if (*c == '"' && quoted && c[1] == '"') {
            buffer_add_char(&cell, *c++);
        } else if (*c == '"') {
            quoted = !quoted;
        } else if (!*c || (*c == delimiter && !quoted && !bracketed)) {
            VEC_PUSH(cells, text_trim(buffer_text(&cell)));
            buffer_clear(&cell);
        } else {
            buffer_add_char(&cell, *c);
        }
        if (!*c)
            return cells;
    }
}

static CsvField field_named(const char *cell) {
    static const char *const names[CSV_FIELD_COUNT] = {
        [CSV_OTHER] = "",
        [CSV_HOST] = "host hosts hostname host_name node nodes nodename node_name machine server",
        [CSV_GPU] = "gpu gpu_name gpu_model gpu_type model card",
        [CSV_CC] = "cc compute_cap compute_capability capability",
        [CSV_DRIVER] = "driver driver_version",
        [CSV_COUNT] = "gpus gpu_count cards count",
        [CSV_TAGS] = "tags tag partition partitions queue",
    };
    char *word = text_lower(cell);
    for (char *c = word; *c; c++)
        if (is_one_of(*c, " -"))
            *c = '_';
    for (CsvField field = CSV_HOST; field < CSV_FIELD_COUNT; field++)
        if (text_is_among(word, names[field]))
            return field;
    return CSV_OTHER;
}

// "name" is the GPU's for nvidia-smi, and the host's in a sheet that has a gpu column too.
static bool read_heading(Strings cells, CsvHeading *heading) {
    CsvHeading read = {0};
    bool has[CSV_FIELD_COUNT] = {0};
    FOR_EACH (cell, cells) {
        CsvField field = field_named(*cell);
        VEC_PUSH(read, has[field] ? CSV_OTHER : field);
        has[field] = true;
    }
    for (size_t c = 0; c < read.count; c++) {
        CsvField meant = has[CSV_GPU] ? CSV_HOST : CSV_GPU;
        if (text_equal_nocase(cells.items[c], "name") && !has[meant]) {
            read.items[c] = meant;
            has[meant] = true;
        }
    }
    if (has[CSV_GPU] || has[CSV_CC])
        *heading = read;
    return has[CSV_GPU] || has[CSV_CC];
}

static CsvField field_shaped_like(const char *cell) {
    Driver driver;
    if (strchr(cell, '.') && text_is_made_of(cell, DIGITS "."))
        return capability_valid(capability_of(cell)) ? CSV_CC
               : driver_parse(cell, &driver)         ? CSV_DRIVER
                                                     : CSV_OTHER;
    bool is_measure = is_digit(*cell) && (text_is_made_of(cell, DIGITS) || strpbrk(cell, " :"));
    return !*cell || *cell == '[' || is_measure || text_starts(cell, "GPU-") ||
                   text_equal(cell, "N/A")
               ? CSV_OTHER
               : CSV_GPU;
}

static bool names_a_model(const char *cell) {
    return catalogue_resolve_word(cell).outcome != NAME_UNKNOWN || text_starts(cell, "NVIDIA ");
}

static bool read_by_shape(Strings cells, bool may_name_host, CsvRow *row) {
    size_t first = 0;
    const char *lead = cells.items[0];
    if (may_name_host && cells.count > 1 && field_shaped_like(lead) == CSV_GPU &&
        !strchr(lead, ' ') &&
        (field_shaped_like(cells.items[1]) == CSV_GPU || !names_a_model(lead))) {
        bool is_cc = field_shaped_like(cells.items[1]) == CSV_CC;
        row->field[CSV_HOST] = lead;
        row->field[is_cc ? CSV_CC : CSV_GPU] = cells.items[1];
        first = 2;
    }
    for (size_t c = first; c < cells.count; c++) {
        Driver driver;
        bool is_branch = first && c == first && driver_parse(cells.items[c], &driver);
        CsvField field = is_branch ? CSV_DRIVER : field_shaped_like(cells.items[c]);
        if (!row->field[field])
            row->field[field] = cells.items[c];
    }
    const char *gpu = row->field[CSV_GPU];
    return first || row->field[CSV_CC] || (gpu && (row->field[CSV_DRIVER] || names_a_model(gpu)));
}

CsvLine csv_read_line(const char *line, CsvHeading *heading, bool may_name_host, CsvRow *row) {
    Strings cells = split_cells(line);
    *row = (CsvRow){0};
    if (text_starts(line, "sep=") || !*strings_join(cells, "") || read_heading(cells, heading))
        return CSV_IS_HEADING;
    if (!heading->count)
        return read_by_shape(cells, may_name_host, row) ? CSV_IS_ROW : CSV_IS_NEITHER;
    for (size_t c = 0; c < heading->count; c++)
        row->field[heading->items[c]] = c < cells.count ? cells.items[c] : "";
    for (size_t c = heading->count; c < cells.count; c++)
        if (*cells.items[c])
            return CSV_IS_NEITHER;
    // A sheet may leave out trailing cells. nvidia-smi never does, so a short line is a message.
    return cells.count >= heading->count || (row->field[CSV_HOST] && cells.count > 1)
               ? CSV_IS_ROW
               : CSV_IS_NEITHER;
}

static bool is_given(const char *cell) {
    return cell && *cell && *cell != '[' && !text_is_among(text_lower(cell), "n/a - ?");
}

// A spreadsheet saves 8.0 as 8, and in some languages 8.6 as 8,6.
static bool read_capability(const char *cell, Capability *cc) {
    char *text = text_copy(cell), *comma = strchr(text, ',');
    int major;
    if (comma)
        *comma = '.';
    return capability_parse(
        text_to_number(text, &major) && major < 20 ? text_format("%d.0", major) : text, cc);
}

static const char *read_card(const CsvRow *row, Card *card) {
    const char *const *field = row->field;
    Driver driver;
    *card = (Card){.name = is_given(field[CSV_GPU]) ? field[CSV_GPU] : NULL,
                   .count = !field[CSV_HOST],
                   .from_driver = !field[CSV_HOST]};
    if (is_given(field[CSV_CC]) && !read_capability(field[CSV_CC], &card->cc))
        return text_format("'%s' is not a compute capability", text_excerpt(field[CSV_CC]));
    if (is_given(field[CSV_DRIVER]) && !driver_parse(field[CSV_DRIVER], &driver))
        return text_format("'%s' is not a driver version", text_excerpt(field[CSV_DRIVER]));
    // nvidia-smi's own "count" is the host's total, repeated on the line of each card.
    if (field[CSV_HOST] && is_given(field[CSV_COUNT]) &&
        !text_to_number(field[CSV_COUNT], &card->count))
        return text_format("'%s' is not a count", text_excerpt(field[CSV_COUNT]));
    return field[CSV_HOST] && !*field[CSV_HOST] ? "the row names no host" : NULL;
}

void csv_add_row(Survey *survey, Node *own, const CsvRow *row, const char *place) {
    const char *const *field = row->field;
    Card card;
    const char *error = read_card(row, &card);
    if (error) {
        diag_bad_input(survey->diags, place, error,
                       "write rows like `gpu01,A100,550.54.15`, and in a spreadsheet format the "
                       "cells as text");
        return;
    }
    if (text_equal(field[CSV_COUNT], "0") || (card.name && text_equal_nocase(card.name, "none")))
        return;
    Nodes nodes =
        field[CSV_HOST] ? survey_nodes(survey, field[CSV_HOST], place) : (Nodes){&own, 1, 1};
    Strings tags = text_words(field[CSV_TAGS] ? field[CSV_TAGS] : "", ", ");
    FOR_EACH (node, nodes) {
        node_count_card(survey, *node, card);
        node_set_driver(*node, field[CSV_DRIVER] ? field[CSV_DRIVER] : "");
        FOR_EACH (tag, tags)
            VEC_PUSH((*node)->tags, *tag);
    }
}
