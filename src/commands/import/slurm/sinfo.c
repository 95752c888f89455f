// sinfo's rows: which column is which, and whether a width has cut one.
#include "commands/import/import.h"
#include "commands/import/slurm/slurm.h"
#include "commands/import/tables/table.h"

enum { WIDEST_COLUMN = 1024 };
enum { NO_COLUMN = -1 };
#define WORDS_OF_PROSE "a an and the is are has have with on in we i to for it of use"

// The columns of the command that the manual gives.
enum { USUAL_HOSTS, USUAL_GRES, USUAL_FEATURES, USUAL_PARTITION, USUAL_WIDTH };

#define NODE_STATES                                                                                \
    "idle alloc allocated mix mixed down drain drained draining drng comp completing resv "        \
    "reserved maint inval unk unknown plnd planned fail up inact"
#define MARKS_OF_A_STATE "*~#!%$@^"

// How many cells of one column are of each sort.
typedef struct {
    size_t filled;
    size_t with_gpu;
    size_t in_use; // as GresUsed has them: with the indices of the cards, or with none used
    size_t null_or_gpu;
    size_t hosts;
    size_t host_ranges;
    size_t names;   // that could be a host's, with or without a digit
    size_t lists;   // as only features are
    size_t starred; // as only the default partition is
    size_t numbers_or_states;
} ColumnTraits;

typedef VEC(ColumnTraits) ColumnTraitsList;

static bool is_state(const char *cell) {
    size_t size = strcspn(cell, MARKS_OF_A_STATE);
    if (cell[size])
        cell = text_slice(cell, size);
    return text_is_among(cell, NODE_STATES);
}

static bool is_number_or_time(const char *cell) {
    return is_digit(*cell) && text_is_made_of(cell, DIGITS "+-:/.KMGT");
}

static void note_cell(ColumnTraits *traits, const char *cell) {
    traits->filled++;
    if (gres_has_gpu(cell + is_one_of(*cell, "'\""))) {
        traits->with_gpu++;
        if (strstr(cell, "(IDX") || text_ends(cell, ":0"))
            traits->in_use++;
    } else if (text_equal(cell, "(null)")) {
        traits->null_or_gpu++;
        traits->lists++;
    } else if (is_number_or_time(cell) || is_state(cell)) {
        traits->numbers_or_states++;
    } else if (text_looks_like_hosts(cell)) {
        traits->hosts++;
        traits->names++;
        if (strchr(cell, '['))
            traits->host_ranges++;
    } else if (strchr(cell, ',')) {
        traits->lists++;
    } else if (text_ends(cell, "*")) {
        traits->starred++;
    } else if (is_alphanumeric(*cell) && !strpbrk(cell, ":/ ")) {
        traits->names++;
        if (text_equal(cell, "gpu"))
            traits->null_or_gpu++;
    }
}

static ColumnTraitsList traits_of(const GpuTable *table) {
    ColumnTraitsList columns = {0};
    for (size_t i = 0; i < table->kinds.count; i++) {
        ColumnTraits traits = {0};
        FOR_EACH (row, table->rows)
            if (*row_cell(row, i))
                note_cell(&traits, row_cell(row, i));
        VEC_PUSH(columns, traits);
    }
    return columns;
}

// This and find_host_column() return the count of columns when they find none.
static size_t find_gres(ColumnTraitsList columns) {
    for (size_t i = 0; i < columns.count; i++)
        if (columns.items[i].with_gpu > columns.items[i].in_use)
            return i;
    for (size_t i = 0; i < columns.count; i++)
        if (columns.items[i].with_gpu)
            return i;
    for (size_t i = 0; i < columns.count; i++)
        if (columns.items[i].filled && columns.items[i].null_or_gpu == columns.items[i].filled)
            return i;
    return columns.count;
}

static bool has_usual_order(ColumnTraitsList columns, size_t gres) {
    if (columns.count != USUAL_WIDTH || gres != USUAL_GRES)
        return false;
    const ColumnTraits *first = &columns.items[USUAL_HOSTS];
    return first->filled && first->names == first->filled &&
           !columns.items[USUAL_FEATURES].numbers_or_states &&
           !columns.items[USUAL_PARTITION].host_ranges;
}

static bool has_features_before(ColumnTraitsList columns, size_t gres) {
    for (size_t i = 0; i < gres && i < columns.count; i++)
        if (columns.items[i].lists)
            return true;
    return false;
}

static bool may_hold_hosts(ColumnTraitsList columns, size_t column, size_t gres) {
    const ColumnTraits *traits = &columns.items[column];
    if (!traits->hosts || traits->names < traits->filled || traits->hosts * 2 < traits->filled)
        return false;
    // The features mostly follow the GRES, and one such as avx2 looks like a host.
    return traits->host_ranges || column < gres || gres == 0 || has_features_before(columns, gres);
}

static bool is_likelier_hosts(const ColumnTraits *a, const ColumnTraits *b) {
    if (a->host_ranges != b->host_ranges)
        return a->host_ranges > b->host_ranges;
    return a->hosts > b->hosts;
}

static size_t find_host_column(ColumnTraitsList columns, size_t gres) {
    if (has_usual_order(columns, gres))
        return USUAL_HOSTS;
    size_t best = columns.count;
    for (size_t i = 0; i < columns.count; i++) {
        if (!may_hold_hosts(columns, i, gres))
            continue;
        if (best == columns.count || is_likelier_hosts(&columns.items[i], &columns.items[best]))
            best = i;
    }
    return best;
}

// The first to claim a column or a kind keeps it.
static void assign_column(GpuTable *table, size_t column, ColumnKind kind) {
    if (column < table->kinds.count && table->kinds.items[column] == COLUMN_UNKNOWN &&
        !table_has_column(table, kind))
        table->kinds.items[column] = kind;
}

static bool holds_words(ColumnTraitsList columns, size_t column) {
    if (column >= columns.count)
        return false;
    const ColumnTraits *traits = &columns.items[column];
    return !traits->with_gpu && traits->numbers_or_states < traits->filled;
}

// Tells the columns of sinfo's rows by what they hold. All kinds must be unknown at first.
static void sinfo_tell_columns(GpuTable *table) {
    ColumnTraitsList columns = traits_of(table);
    size_t gres = find_gres(columns);
    size_t hosts = find_host_column(columns, gres);
    assign_column(table, gres, COLUMN_GRES);
    assign_column(table, hosts, COLUMN_HOST);
    for (size_t i = 0; i < columns.count; i++) {
        if (columns.items[i].lists && holds_words(columns, i))
            assign_column(table, i, COLUMN_FEATURES);
        else if (columns.items[i].starred)
            assign_column(table, i, COLUMN_TAGS);
    }
    if (hosts != USUAL_HOSTS || gres != USUAL_GRES)
        return;
    if (holds_words(columns, USUAL_FEATURES))
        assign_column(table, USUAL_FEATURES, COLUMN_FEATURES);
    if (holds_words(columns, USUAL_PARTITION))
        assign_column(table, USUAL_PARTITION, COLUMN_TAGS);
}

// A value, and the room that it has: from after the cell before it to the cell after it.
typedef struct {
    size_t room_start;
    size_t start;
    size_t end;
    size_t room_end;
} Placing;

// A column, with the edges at which some row has blanks to spare. They show how it is padded.
typedef struct {
    const GpuTable *table;
    size_t column;
    char delimiter;
    size_t start_by_room_end[WIDEST_COLUMN]; // each counted from 1, and 0 where no row has
    size_t end_by_room_start[WIDEST_COLUMN];
} MeasuredColumn;

static bool place_cell(const MeasuredColumn *column, const TableRow *row, Placing *placing) {
    const char *line = column->table->input->lines[row->first_line].text;
    if (column->column == column->table->kinds.count || !*row_cell(row, column->column))
        return false;
    *placing = (Placing){0};
    for (size_t i = 0; i <= column->column; i++) {
        const char *found = strstr(line + placing->end, row->cells.items[i]);
        if (!found)
            return false;
        placing->start = (size_t)(found - line);
        placing->end = placing->start + strlen(row->cells.items[i]);
    }
    placing->room_end = placing->end + strspn(line + placing->end, " ");
    placing->room_start = placing->start;
    while (placing->room_start > 0 && line[placing->room_start - 1] == ' ')
        placing->room_start--;
    // One blank is the delimiter itself.
    if (column->delimiter == ' ' && line[placing->room_end])
        placing->room_end--;
    if (column->delimiter == ' ' && placing->room_start > 0)
        placing->room_start++;
    return placing->room_end < WIDEST_COLUMN;
}

static void note_edges(MeasuredColumn *column, const TableRow *row) {
    Placing placing;
    if (!place_cell(column, row, &placing))
        return;
    if (placing.room_end > placing.end)
        column->start_by_room_end[placing.room_end] = placing.start + 1;
    if (placing.room_start < placing.start)
        column->end_by_room_start[placing.room_start] = placing.end + 1;
}

static void measure_column(MeasuredColumn *column) {
    const GpuTable *table = column->table;
    note_edges(column, &(TableRow){table->headings, (uint32_t)table->heading_line, 0});
    FOR_EACH (row, table->rows)
        note_edges(column, row);
}

// Whether the cell fills the room to which others are padded.
static bool may_be_cut(const MeasuredColumn *column, const TableRow *row) {
    Placing cell;
    if (text_equal(row_cell(row, column->column), "(null)") || !place_cell(column, row, &cell))
        return false;
    return (cell.end == cell.room_end && column->start_by_room_end[cell.end] == cell.start + 1) ||
           (cell.start == cell.room_start && column->end_by_room_start[cell.start] == cell.end + 1);
}

// With -O, sinfo puts nothing between columns, so a long value runs into the next one.
static bool runs_into_next_column(const MeasuredColumn *column, const TableRow *row) {
    const char *line = column->table->input->lines[row->first_line].text;
    Gres gres;
    return column->delimiter == ' ' && aligned_is_padded(line) &&
           gres_parse(row_cell(row, column->column), &gres) && gres.lacks_count &&
           strchr(row_cell(row, column->column), ':');
}

static void drop_last_feature(TableRow *row, size_t column) {
    const char *features = row->cells.items[column];
    const char *comma = text_or(strrchr(features, ','), features);
    row->cells.items[column] = text_slice(features, (size_t)(comma - features));
}

void table_import_unless_cut(GpuTable *table, char delimiter) {
    if (!table_has_column(table, COLUMN_GRES)) {
        table_import(table);
        return;
    }
    MeasuredColumn gres = {table, table_find_column(table, COLUMN_GRES), delimiter};
    MeasuredColumn features = {table, table_find_column(table, COLUMN_FEATURES), delimiter};
    measure_column(&gres);
    measure_column(&features);
    FOR_EACH (row, table->rows) {
        if (may_be_cut(&gres, row) || runs_into_next_column(&gres, row)) {
            diag_bad_input(
                table->input->survey->diags, input_place(table->input, row->first_line),
                "the GRES fills its padded column, so sinfo may have cut it, and GPUs with it",
                "give no widths; use: " SINFO_COMMAND);
            return;
        }
        if (may_be_cut(&features, row))
            drop_last_feature(row, features.column);
    }
    table_import(table);
}

// The rows of sinfo -h, with any columns in any order.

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

static Strings split_sinfo_row(const GpuTable *table, size_t index, char delimiter) {
    const Input *input = table->input;
    if (delimiter == ',' && !table->quotes_cells)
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

static bool may_be_sinfo_row(const char *text) {
    return strchr(text, ':') || strstr(text, "(null)") || strstr(text, "|gpu|");
}

static bool is_sinfo_row(Strings cells, char delimiter) {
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
static bool is_cut_row(const GpuTable *table, size_t index, Strings cells, char delimiter) {
    const Input *input = table->input;
    if (cells.count >= table->kinds.count || VEC_LAST(table->rows)->end_line != index ||
        !gres_has_gpu(*VEC_LAST(cells)))
        return false;
    return index + 1 == input->count ||
           split_sinfo_row(table, index + 1, delimiter).count != cells.count;
}

// Whether the cells are a further row of the listing, whose GRES is in this column if that is
// known.
static bool sinfo_row_goes_on(const GpuTable *table, Strings cells, char delimiter,
                              int gres_column) {
    if (!cells.items || cells.count != table->kinds.count)
        return false;
    if (gres_column == NO_COLUMN)
        return is_sinfo_row(cells, delimiter);
    const char *gres = cells.items[gres_column];
    if (gres_is_list(gres) || text_equal(gres, "gpu"))
        return delimiter != ' ' || !is_prose_or_command(cells);
    return gres_column_of(cells) == NO_COLUMN && is_sinfo_row(cells, delimiter);
}

// Returns the index of the line after the last row.
static size_t read_sinfo_rows(GpuTable *table, size_t first, char delimiter) {
    Input *input = table->input;
    Strings cells = split_sinfo_row(table, first, delimiter);
    if (cells.count > TABLE_MOST_COLUMNS || !is_sinfo_row(cells, delimiter))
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
        if (!may_be_sinfo_row(text) || delimiter_of(text) != delimiter)
            break;
        cells = split_sinfo_row(table, index, delimiter);
        if (is_sinfo_row(cells, delimiter) && is_cut_row(table, index, cells, delimiter)) {
            diag_bad_input(input->survey->diags, input_place(input, index),
                           text_format("expected %zu columns of sinfo output, but found '%s'",
                                       table->kinds.count, text_excerpt(text)),
                           "check that the line was not cut or wrapped; use: " SINFO_COMMAND);
            return index + 1;
        }
    } while (sinfo_row_goes_on(table, cells, delimiter, gres_column));
    return end;
}

static bool lists_a_gpu(const GpuTable *table) {
    FOR_EACH (row, table->rows)
        if (gres_column_of(row->cells) != NO_COLUMN)
            return true;
    return false;
}

// A spreadsheet quotes the cells that hold commas, which sinfo itself does not.
static bool is_saved_as_csv(const Input *input, size_t first) {
    enum { MOST_LINES_AHEAD = 200 };
    for (size_t i = first; i < first + MOST_LINES_AHEAD && may_be_sinfo_row(input_text(input, i));
         i++)
        if (strstr(input_text(input, i), ",\""))
            return true;
    return false;
}

size_t bare_sinfo_read(Input *input, size_t first) {
    const char *text = input_text(input, first);
    if (!may_be_sinfo_row(text))
        return first;
    char delimiter = delimiter_of(text);
    GpuTable table = {.input = input, .style = TABLE_LISTING};
    table.quotes_cells = delimiter == ',' && (strstr(text, "gpu:") || strstr(text, "(null)")) &&
                         is_saved_as_csv(input, first);
    size_t end = read_sinfo_rows(&table, first, delimiter);
    if (!table.rows.count)
        return first;
    sinfo_tell_columns(&table);
    // "(null)" also stands in logs.
    bool is_sinfo = lists_a_gpu(&table) || table_has_column(&table, COLUMN_HOST);
    if (!is_sinfo || !table_has_column(&table, COLUMN_GRES))
        return end;
    table_import_unless_cut(&table, delimiter);
    return end;
}
