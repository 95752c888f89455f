#include "import/padded_table.h"

#include "base/arena.h"

typedef struct {
    size_t start, end;
} Column;

static bool is_filled_at(const char *row, size_t size, size_t position) {
    return position < size && row[position] != ' ';
}

// A column is padded when its cells are equally wide and some of them have blanks to spare.
static bool cut_between_separators(Strings rows, size_t first, char separator, size_t *row) {
    const char **cursors = arena_array(rows.count, sizeof *cursors);
    memcpy(cursors, rows.items, rows.count * sizeof *cursors);
    for (bool more = true; more;) {
        size_t width = (size_t)(text_find_or_end(cursors[0], separator) - cursors[0]);
        bool equal = width > 0, padded = false, filled = false;
        for (size_t r = 0; r < rows.count; r++) {
            const char *cell = cursors[r], *end = text_find_or_end(cell, separator);
            equal &= (size_t)(end - cell) == width;
            more &= *end != '\0';
            cursors[r] = end + (*end != '\0');
            if (!equal)
                continue;
            bool has_spare = *cell == ' ' || end[-1] == ' ';
            padded |= has_spare;
            if (!has_spare && r >= first && !filled) {
                filled = true;
                *row = r;
            }
        }
        if (equal && padded && filled)
            return true;
    }
    return false;
}

static bool has_inner_padding(const char *row) {
    const char *gap = strstr(row + strspn(row, " "), "  ");
    return gap && gap[strspn(gap, " ")];
}

// `room_after` and `room_before` say that the column's edge is further out than any value.
static bool cut_in_column(Strings rows, const size_t *sizes, size_t first, Column column,
                          bool room_before, bool room_after, size_t *row) {
    bool right_aligned = false;
    for (*row = 0; *row < rows.count; ++*row) {
        const char *text = rows.items[*row];
        size_t words = 0;
        for (size_t p = column.start; p < column.end && p < sizes[*row]; p++)
            words += text[p] != ' ' && (p == column.start || text[p - 1] == ' ');
        if (words > 1) // another row has bridged the gap between two columns
            return true;
        right_aligned |= words && !is_filled_at(text, sizes[*row], column.start);
    }
    if (right_aligned ? room_before : room_after)
        return false;
    for (*row = first; *row < rows.count; ++*row)
        if (is_filled_at(rows.items[*row], sizes[*row],
                         right_aligned ? column.start : column.end - 1))
            return true;
    return false;
}

// Columns lie between the gutters, the positions that are blank in every row. sinfo leaves one
// blank between columns, so a gutter of one means that a value has reached the edge.
static bool cut_between_gutters(Strings rows, size_t first, size_t *row) {
    size_t *sizes = arena_array(rows.count, sizeof *sizes), width = 0;
    bool padded = false, equal = true, ends_padded = false;
    for (size_t r = 0; r < rows.count; r++) {
        sizes[r] = strlen(rows.items[r]);
        width = sizes[r] > width ? sizes[r] : width;
        padded |= has_inner_padding(rows.items[r]);
        equal &= sizes[r] == sizes[0];
        ends_padded |= text_ends(rows.items[r], " ");
    }
    ends_padded &= equal;
    if (!padded && !ends_padded)
        return false;
    bool *used = arena_alloc(width + 2);
    for (size_t r = 0; r < rows.count; r++)
        for (size_t p = 0; p < sizes[r]; p++)
            used[p] |= rows.items[r][p] != ' ';
    for (Column column = {0}; column.start < width; column.start = column.end + 1) {
        for (column.end = column.start; used[column.end];)
            column.end++;
        bool room_before = column.start == 1 || (column.start > 1 && !used[column.start - 2]);
        bool room_after = column.end == width ? !ends_padded : !padded || !used[column.end + 1];
        if (column.end > column.start && (padded || column.end == width) &&
            cut_in_column(rows, sizes, first, column, room_before, room_after, row))
            return true;
    }
    return false;
}

bool padded_table_is_cut(Strings rows, bool has_heading, char separator, size_t *row) {
    return separator == ' ' ? cut_between_gutters(rows, has_heading, row)
                            : cut_between_separators(rows, has_heading, separator, row);
}
