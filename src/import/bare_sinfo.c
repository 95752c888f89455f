// sinfo -h, with any columns in any order: they are told by what they hold.
#include "import/table.h"

#include "import/csv.h"
#include "import/gres.h"
#include "import/import.h"
#include "import/sinfo_widths.h"

enum { NO_COLUMN = -1, WIDTH_OF_USUAL_ROWS = 4 };

#define NODE_STATES                                                                                \
    "idle alloc allocated mix mixed down drain drained draining drng comp completing resv "        \
    "reserved maint inval unk unknown plnd planned fail up inact"
#define WORDS_OF_PROSE "a an and the is are has have with on in we i to for it of use"

// With commas between the columns, only the GRES can be found, and the rest lies before or after
// it.
static Strings split_around_gres(const Input *input, size_t index) {
    Strings pieces = csv_record(input, index, ',').cells;
    size_t start = 0;
    while (start < pieces.count && !gres_is_list(pieces.items[start]))
        start++;
    if (start == pieces.count)
        return (Strings){0};
    size_t end = start + 1;
    // A piece such as "2)" is the rest of "(S:0,2)".
    while (end < pieces.count && !text_equal(pieces.items[start], "(null)") &&
           !text_equal(pieces.items[end], "(null)") &&
           (gres_is_list(pieces.items[end]) ||
            (is_digit(*pieces.items[end]) && strchr(pieces.items[end - 1], '('))))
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
    return strchr(text, ':') || strstr(text, "(null)");
}

static bool is_row(Strings cells, char delimiter) {
    if (delimiter == ' ' && is_prose_or_command(cells))
        return false;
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

// Returns the index of the line after the last row.
static size_t read_rows(Table *table, size_t first, char delimiter) {
    Input *input = table->input;
    int gres_column = NO_COLUMN;
    size_t end = first;
    for (size_t index = first; index < input->count;
         index = input_skip_comments(input, index + 1)) {
        const char *text = input_text(input, index);
        if (!may_be_row(text) || delimiter_of(text) != delimiter)
            break;
        Strings cells = split(input, index, delimiter);
        bool fits = table->rows.count && cells.count == table->kinds.count && delimiter != ' ' &&
                    gres_column != NO_COLUMN && gres_is_list(cells.items[gres_column]);
        if (!fits && !is_row(cells, delimiter))
            break;
        while (!table->rows.count && table->kinds.count < cells.count)
            VEC_PUSH(table->kinds, COLUMN_UNKNOWN);
        if (table->rows.count && is_cut_row(table, index, cells, delimiter)) {
            diag_bad_input(input->survey->diags, input_place(input, index),
                           text_format("expected %zu columns of sinfo output, but found '%s'",
                                       table->kinds.count, text_excerpt(text)),
                           "check that the line was not cut or wrapped; use: " SINFO_COMMAND);
            return index + 1;
        }
        int own_column = gres_column_of(cells);
        if (gres_column == NO_COLUMN)
            gres_column = own_column;
        if (cells.count != table->kinds.count ||
            (own_column != NO_COLUMN && own_column != gres_column &&
             !gres_is_list(cells.items[gres_column])))
            break;
        VEC_PUSH(table->rows, (TableRow){cells, (uint32_t)index, (uint32_t)index + 1});
        end = index + 1;
    }
    return end;
}

// What the cells of one column are like.
typedef struct {
    size_t filled;
    size_t with_gpu;
    size_t in_use; // GresUsed names the indices of the cards, or has none
    size_t nulls;
    size_t hosts;
    size_t names; // that could be a host's, with or without a digit
    size_t with_bracket;
    size_t with_comma;
    size_t starred;
    size_t numbers_or_states;
} Traits;

static void note_cell(Traits *traits, const char *cell) {
    if (!*cell)
        return;
    traits->filled++;
    if (gres_has_gpu(cell + is_one_of(*cell, "'\""))) {
        traits->with_gpu++;
        traits->in_use += strstr(cell, "(IDX") || text_ends(cell, ":0");
        return;
    }
    size_t word_size = strcspn(cell, "*~#!%$@^");
    bool is_state = text_is_among(cell, NODE_STATES) ||
                    (cell[word_size] && text_is_among(text_slice(cell, word_size), NODE_STATES));
    bool is_hosts = text_looks_like_hosts(cell);
    traits->nulls += text_equal(cell, "(null)");
    traits->hosts += is_hosts;
    traits->names += is_hosts || (is_alphanumeric(*cell) && !strpbrk(cell, ",*:/ ") && !is_state);
    traits->with_bracket += is_hosts && strchr(cell, '[');
    traits->with_comma += !is_hosts && strchr(cell, ',');
    traits->starred += !is_state && text_ends(cell, "*");
    traits->numbers_or_states +=
        is_state || (is_digit(*cell) && !strpbrk(cell, ",abcdefghijklmnopqrstuvwxyz"));
}

typedef VEC(Traits) AllTraits;

static int find_gres(AllTraits columns) {
    int best = NO_COLUMN;
    for (int i = 0; i < (int)columns.count; i++)
        if (columns.items[i].with_gpu &&
            (best == NO_COLUMN || (columns.items[i].in_use < columns.items[best].in_use &&
                                   columns.items[best].in_use == columns.items[best].with_gpu)))
            best = i;
    for (int i = 0; i < (int)columns.count && best == NO_COLUMN; i++)
        if (columns.items[i].nulls == columns.items[i].filled && columns.items[i].nulls)
            best = i;
    return best;
}

static int find_hosts(AllTraits columns, int gres) {
    // The command that the manual gives has the hosts first, whatever they are called.
    const Traits *first = columns.items;
    if (gres == 1 && columns.count == WIDTH_OF_USUAL_ROWS && first->filled &&
        first->names == first->filled && !columns.items[2].numbers_or_states &&
        !columns.items[3].with_bracket)
        return 0;
    int best = NO_COLUMN;
    for (int i = 0; i < (int)columns.count; i++) {
        const Traits *traits = &columns.items[i];
        // After the GRES, a word with a digit is more likely a feature, such as avx2.
        bool is_likely = traits->with_bracket || i < gres || gres == 0;
        if (!is_likely || !traits->hosts || traits->names < traits->filled ||
            traits->hosts * 2 < traits->filled)
            continue;
        if (best == NO_COLUMN || traits->with_bracket > columns.items[best].with_bracket ||
            (traits->with_bracket == columns.items[best].with_bracket &&
             traits->hosts > columns.items[best].hosts))
            best = i;
    }
    return best;
}

static void assign(Table *table, int column, ColumnKind kind) {
    if (column != NO_COLUMN && column < (int)table->kinds.count &&
        table->kinds.items[column] == COLUMN_UNKNOWN && !table_has_column(table, kind))
        table->kinds.items[column] = kind;
}

static bool holds_words(AllTraits columns, int column) {
    return column < (int)columns.count && !columns.items[column].with_gpu &&
           columns.items[column].numbers_or_states < columns.items[column].filled;
}

static void tell_columns(Table *table) {
    AllTraits columns = {0};
    for (size_t i = 0; i < table->kinds.count; i++) {
        Traits traits = {0};
        FOR_EACH (row, table->rows)
            note_cell(&traits, row->cells.items[i]);
        VEC_PUSH(columns, traits);
    }
    int gres = find_gres(columns);
    int hosts = find_hosts(columns, gres);
    assign(table, gres, COLUMN_GRES);
    assign(table, hosts, COLUMN_HOST);
    for (int i = 0; i < (int)columns.count; i++) {
        const Traits *traits = &columns.items[i];
        // Only the default partition ends in a star, and only features are lists.
        if (traits->starred && !traits->with_comma)
            assign(table, i, COLUMN_TAGS);
        else if (holds_words(columns, i) && (traits->with_comma || traits->nulls))
            assign(table, i, COLUMN_FEATURES);
    }
    if (hosts != 0 || gres != 1)
        return;
    if (holds_words(columns, 2))
        assign(table, 2, COLUMN_FEATURES);
    if (holds_words(columns, 3) && table_find_column(table, COLUMN_FEATURES) == 2)
        assign(table, 3, COLUMN_TAGS);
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
    tell_columns(&table);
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
