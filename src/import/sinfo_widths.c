#include "import/sinfo_widths.h"

#include "import/aligned.h"
#include "import/gres.h"
#include "import/import.h"

enum { WIDEST_COLUMN = 1024 };

// A value, and the room that it has: from after the cell before it to the cell after it.
typedef struct {
    size_t room_start;
    size_t start;
    size_t end;
    size_t room_end;
} Placing;

// The edges at which some row has blanks to spare, which shows that the column is padded to them.
typedef struct {
    size_t start_by_room_end[WIDEST_COLUMN]; // each counted from 1, and 0 where no row has
    size_t end_by_room_start[WIDEST_COLUMN];
} Edges;

static bool place_cell(const char *line, Strings cells, size_t column, char delimiter,
                       Placing *placing) {
    const char *cursor = line;
    const char *found = NULL;
    for (size_t i = 0; i <= column && i < cells.count; i++) {
        found = strstr(cursor, cells.items[i]);
        if (!found)
            return false;
        cursor = found + strlen(cells.items[i]);
    }
    if (!found || column >= cells.count || found == cursor)
        return false;
    placing->start = (size_t)(found - line);
    placing->end = (size_t)(cursor - line);
    placing->room_end = placing->end + strspn(cursor, " ");
    placing->room_start = placing->start;
    while (placing->room_start > 0 && line[placing->room_start - 1] == ' ')
        placing->room_start--;
    // One blank is the delimiter itself.
    if (delimiter == ' ' && line[placing->room_end])
        placing->room_end--;
    if (delimiter == ' ' && placing->room_start > 0)
        placing->room_start++;
    return placing->room_end < WIDEST_COLUMN;
}

static void note_edges(Edges *edges, Placing placing) {
    if (placing.room_end > placing.end)
        edges->start_by_room_end[placing.room_end] = placing.start + 1;
    if (placing.room_start < placing.start)
        edges->end_by_room_start[placing.room_start] = placing.end + 1;
}

static bool fills_its_room(const Edges *edges, Placing placing) {
    return (placing.end == placing.room_end &&
            edges->start_by_room_end[placing.end] == placing.start + 1) ||
           (placing.start == placing.room_start &&
            edges->end_by_room_start[placing.start] == placing.end + 1);
}

typedef struct {
    const Table *table;
    size_t column;
    char delimiter;
    Edges edges;
} Column;

static bool place_row(const Column *column, const TableRow *row, Placing *placing) {
    const char *line = column->table->input->lines[row->first_line].text;
    return place_cell(line, row->cells, column->column, column->delimiter, placing);
}

static void measure(Column *column) {
    const Table *table = column->table;
    TableRow heading = {table->headings, (uint32_t)table->heading_line, 0};
    Placing placing;
    if (table->headings.count && place_row(column, &heading, &placing))
        note_edges(&column->edges, placing);
    FOR_EACH (row, table->rows)
        if (place_row(column, row, &placing))
            note_edges(&column->edges, placing);
}

static bool may_be_cut(const Column *column, const TableRow *row) {
    Placing placing;
    return !text_equal(row_cell(row, column->column), "(null)") &&
           place_row(column, row, &placing) && fills_its_room(&column->edges, placing);
}

// With -O, sinfo puts nothing between columns, so a long value runs into the next one.
static bool runs_into_next_column(const Column *column, const TableRow *row) {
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

bool sinfo_check_widths(Table *table, char delimiter) {
    if (!table_has_column(table, COLUMN_GRES))
        return true;
    Column gres = {table, table_find_column(table, COLUMN_GRES), delimiter};
    Column features = {table, table_find_column(table, COLUMN_FEATURES), delimiter};
    measure(&gres);
    FOR_EACH (row, table->rows) {
        if (may_be_cut(&gres, row) || runs_into_next_column(&gres, row)) {
            diag_bad_input(
                table->input->survey->diags, input_place(table->input, row->first_line),
                "the GRES fills its padded column, so sinfo may have cut it, and GPUs with it",
                "give no widths; use: " SINFO_COMMAND);
            return false;
        }
    }
    if (!table_has_column(table, COLUMN_FEATURES))
        return true;
    measure(&features);
    FOR_EACH (row, table->rows)
        if (may_be_cut(&features, row))
            drop_last_feature(row, features.column);
    return true;
}
