#include "import/importers.h"
#include "import/padded_table.h"
#include "import/slurm_node.h"

#define USE_SINFO "use: " SINFO_COMMAND

enum { HOSTS, GRES, FEATURES, PARTITION, FIELD_COUNT };
enum { ABSENT = -1 };

typedef struct {
    char separator;
    bool has_heading;
    size_t width;
    int column[FIELD_COUNT];
} Layout;

// A spreadsheet may have put the cells in quotes.
static Strings cells_of(const char *row, char separator) {
    Strings cells = separator == ' ' ? text_words(row, " \t") : text_fields(row, separator);
    FOR_EACH (cell, cells)
        if (**cell == '"' && text_ends(*cell + 1, "\""))
            *cell = text_slice(*cell + 1, strlen(*cell) - 2);
    return cells;
}

static const char *cell_at(Strings cells, int column) {
    return column != ABSENT && (size_t)column < cells.count ? cells.items[column] : NULL;
}

static bool read_heading(Strings cells, Layout *layout) {
    static const char *const names[FIELD_COUNT] = {
        "nodelist hostnames", "gres", "avail_features features active_features", "partition"};
    bool found = false;
    for (int field = 0; field < FIELD_COUNT; field++) {
        layout->column[field] = ABSENT;
        for (size_t c = cells.count; c-- > 0;)
            if (text_is_among(text_lower(cells.items[c]), names[field]))
                layout->column[field] = (int)c;
        found |= field <= GRES && layout->column[field] != ABSENT;
    }
    return found;
}

// Without a heading, the order is that of SINFO_COMMAND. Only a partition ends in "*".
static Layout layout_of(Strings rows) {
    const char *first = rows.items[0], *separator = strpbrk(first, "|;");
    Layout layout = {.separator = (char)(separator ? *separator : ' ')};
    Strings cells = cells_of(first, layout.separator);
    layout.width = cells.count;
    if ((layout.has_heading = read_heading(cells, &layout)))
        return layout;
    bool third_is_partition = false;
    FOR_EACH (row, rows) {
        if (layout.width > 3)
            break;
        cells = cells_of(*row, layout.separator);
        layout.width = cells.count > layout.width ? cells.count : layout.width;
        third_is_partition |= cells.count == 3 && text_ends(cells.items[2], "*");
    }
    for (int field = 0; field < FIELD_COUNT; field++)
        layout.column[field] = field;
    if (layout.width == 3 && third_is_partition) {
        layout.column[PARTITION] = 2;
        layout.column[FEATURES] = ABSENT;
    }
    return layout;
}

static bool has_gres_out_of_place(Strings cells) {
    for (size_t c = 0; c < cells.count; c++)
        if (c != GRES && text_starts(cells.items[c], "gpu:") &&
            !text_starts(cells.items[GRES], "gpu"))
            return true;
    return false;
}

static void read_row(Survey *survey, const Layout *layout, const char *row, const char *place) {
    Strings cells = cells_of(row, layout->separator);
    const char *hosts = cell_at(cells, layout->column[HOSTS]);
    bool lacks_hosts =
        hosts ? !*hosts : layout->separator == ' ' && cells.count + 1 == layout->width;
    if (layout->separator == ' ' && cells.count + 1 == layout->width &&
        strings_contain(cells, "(null)") && !text_find_nocase(row, "gpu:"))
        lacks_hosts = true; // a partition with no visible node
    if (lacks_hosts && !text_find_nocase(row, "gpu:"))
        return;
    if (cells.count != layout->width || cells.count <= GRES || lacks_hosts) {
        diag_bad_input(survey->diags, place,
                       text_format("expected %zu columns of sinfo output, but found '%s'",
                                   layout->width, text_excerpt(row)),
                       "check that the line was not cut or wrapped; " USE_SINFO);
    } else if (!layout->has_heading && has_gres_out_of_place(cells)) {
        diag_bad_input(survey->diags, place,
                       "without a heading, the columns must be nodes, GRES, features and partition",
                       USE_SINFO);
    } else {
        slurm_node_add(survey,
                       &(SlurmNode){hosts, cell_at(cells, layout->column[GRES]),
                                    cell_at(cells, layout->column[FEATURES]),
                                    cell_at(cells, layout->column[PARTITION]), NULL, place});
    }
}

void import_sinfo(Survey *survey, const Input *input) {
    Strings rows = {0};
    VEC(size_t) line_of = {0};
    for (size_t i = 0; i < input->lines.count; i++) {
        const char *line = input->lines.items[i];
        bool repeats_first = rows.count && text_equal(line, rows.items[0]);
        if (!input_line_is_empty(line) && !repeats_first && !text_starts(line, "CLUSTER: ")) {
            VEC_PUSH(rows, line);
            VEC_PUSH(line_of, i);
        }
    }
    if (!rows.count || !line_of.count)
        return;
    Layout layout = layout_of(rows);
    size_t cut_row = 0;
    if (layout.column[HOSTS] == ABSENT || layout.column[GRES] == ABSENT) {
        diag_bad_input(survey->diags, input_place(input, line_of.items[0]),
                       text_format("this sinfo output has no %s column",
                                   layout.column[GRES] == ABSENT ? "GRES" : "NODELIST"),
                       USE_SINFO);
    } else if (padded_table_is_cut(rows, layout.has_heading, layout.separator, &cut_row)) {
        diag_bad_input(
            survey->diags, input_place(input, line_of.items[cut_row]),
            "a value fills its padded column, so sinfo may have cut it, and GPUs with it",
            "give no widths; " USE_SINFO);
    } else {
        for (size_t r = layout.has_heading; r < rows.count && !survey_abandoned(survey); r++)
            read_row(survey, &layout, rows.items[r], input_place(input, line_of.items[r]));
    }
}
