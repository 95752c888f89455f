// The rows of sinfo -h, with any columns in any order.
#include "import/table.h"

#include "import/csv.h"
#include "import/gres.h"
#include "import/import.h"
#include "import/sinfo_columns.h"
#include "import/sinfo_widths.h"

enum { NO_COLUMN = -1 };

#define WORDS_OF_PROSE "a an and the is are has have with on in we i to for it of use"

// A piece such as "2)" is the rest of "(S:0,2)".
static bool goes_on_with_gres(const char *before, const char *piece) {
    if (text_equal(before, "(null)") || text_equal(piece, "(null)"))
        return false;
    return gres_is_list(piece) || (is_digit(*piece) && strchr(before, '('));
}

// With commas between the columns, only the GRES can be found. The rest lies before or after it.
static Strings split_around_gres(const Input *input, size_t index) {
    Strings pieces = csv_record(input, index, ',').cells;
    size_t start = 0;
    while (start < pieces.count && !gres_is_list(pieces.items[start]))
        start++;
    if (start == pieces.count)
        return (Strings){0};
    size_t end = start + 1;
    while (end < pieces.count && goes_on_with_gres(pieces.items[end - 1], pieces.items[end]))
        end++;
    Strings cells = {0};
    VEC_PUSH(cells, strings_join((Strings){pieces.items, start, 0}, ","));
    VEC_PUSH(cells, strings_join((Strings){pieces.items + start, end - start, 0}, ","));
    VEC_PUSH(cells, strings_join((Strings){pieces.items + end, pieces.count - end, 0}, ","));
    return cells;
}

static Strings split(const Input *input, size_t index, char delimiter) {
    if (delimiter == ',')
        return split_around_gres(input, index);
    if (delimiter == ' ')
        return text_words(input->lines[index].text, BLANKS);
    return csv_record(input, index, delimiter).cells;
}

static char delimiter_of(const char *text) {
    char delimiter = csv_delimiter_of(text);
    if (is_one_of(delimiter, "|;\t"))
        return delimiter;
    // A blank after a comma parts nothing.
    for (const char *blank = strchr(text, ' '); blank; blank = strchr(blank + 1, ' '))
        if (blank[-1] != ',' && blank[1] && blank[1] != ' ')
            return ' ';
    return ',';
}

static bool is_prose_or_command(Strings cells) {
    FOR_EACH (cell, cells)
        if (text_is_among(*cell, WORDS_OF_PROSE) || (**cell == '-' && (*cell)[1]) ||
            strchr(*cell, '='))
            return true;
    return false;
}

static bool may_be_row(const char *text) {
    return strchr(text, ':') || strstr(text, "(null)") || strstr(text, "|gpu|");
}

static bool is_row(Strings cells, char delimiter) {
    if (delimiter == ' ' && is_prose_or_command(cells))
        return false;
    // Before a node has registered, its GRES is as slurm.conf has it, perhaps without a count.
    if (delimiter == '|' && cells.count > 2 && text_equal(cells.items[1], "gpu") &&
        !gres_has_gpu(strings_join(cells, ",")))
        return text_looks_like_hosts(cells.items[0]);
    FOR_EACH (cell, cells) {
        // A stray quote is let through, to be reported.
        const char *text = *cell + is_one_of(**cell, "'\"");
        if (gres_has_gpu(text) || text_equal(text, "(null)"))
            return true;
    }
    return false;
}

static int gres_column_of(Strings cells) {
    for (size_t column = 0; column < cells.count; column++)
        if (gres_has_gpu(cells.items[column]))
            return (int)column;
    return NO_COLUMN;
}

// A lone short row among longer ones has been cut, while a series of them is another listing.
static bool is_cut_row(const Table *table, size_t index, Strings cells, char delimiter) {
    const Input *input = table->input;
    if (cells.count >= table->kinds.count || VEC_LAST(table->rows)->end_line != index ||
        !gres_has_gpu(*VEC_LAST(cells)))
        return false;
    return index + 1 == input->count || split(input, index + 1, delimiter).count != cells.count;
}

static void report_cut_row(const Table *table, size_t index) {
    const Input *input = table->input;
    diag_bad_input(input->survey->diags, input_place(input, index),
                   text_format("expected %zu columns of sinfo output, but found '%s'",
                               table->kinds.count, text_excerpt(input_text(input, index))),
                   "check that the line was not cut or wrapped; use: " SINFO_COMMAND);
}

// Whether the cells are a further row of the listing, whose GRES is in this column if that is
// known.
static bool goes_on(const Table *table, Strings cells, char delimiter, int gres_column) {
    if (cells.count != table->kinds.count)
        return false;
    if (gres_column == NO_COLUMN)
        return is_row(cells, delimiter);
    const char *gres = cells.items[gres_column];
    if (gres_is_list(gres) || text_equal(gres, "gpu"))
        return delimiter != ' ' || !is_prose_or_command(cells);
    return gres_column_of(cells) == NO_COLUMN && is_row(cells, delimiter);
}

// Returns the index of the line after the last row.
static size_t read_rows(Table *table, size_t first, char delimiter) {
    Input *input = table->input;
    Strings cells = split(input, first, delimiter);
    if (cells.count > TABLE_MOST_COLUMNS || !is_row(cells, delimiter))
        return first;
    while (table->kinds.count < cells.count)
        VEC_PUSH(table->kinds, COLUMN_UNKNOWN);
    int gres_column = NO_COLUMN;
    size_t index = first;
    size_t end;
    do {
        if (gres_column == NO_COLUMN)
            gres_column = gres_column_of(cells);
        end = index + 1;
        VEC_PUSH(table->rows, (TableRow){cells, (uint32_t)index, (uint32_t)end});
        index = input_skip_comments(input, end);
        const char *text = input_text(input, index);
        if (!may_be_row(text) || delimiter_of(text) != delimiter)
            break;
        cells = split(input, index, delimiter);
        if (is_row(cells, delimiter) && is_cut_row(table, index, cells, delimiter)) {
            report_cut_row(table, index);
            return index + 1;
        }
    } while (goes_on(table, cells, delimiter, gres_column));
    return end;
}

static bool lists_a_gpu(const Table *table) {
    FOR_EACH (row, table->rows)
        if (gres_column_of(row->cells) != NO_COLUMN)
            return true;
    return false;
}

size_t bare_sinfo_read(Input *input, size_t first) {
    const char *text = input_text(input, first);
    if (!may_be_row(text))
        return first;
    char delimiter = delimiter_of(text);
    Table table = {.input = input, .style = TABLE_LISTING};
    size_t end = read_rows(&table, first, delimiter);
    if (!table.rows.count)
        return first;
    sinfo_tell_columns(&table);
    // "(null)" also stands in logs.
    bool is_sinfo = lists_a_gpu(&table) || table_has_column(&table, COLUMN_HOST);
    if (!is_sinfo || !table_has_column(&table, COLUMN_GRES))
        return end;
    if (sinfo_check_widths(&table, delimiter))
        table_import(&table);
    else
        input_mark_used(input, first, end);
    return end;
}
