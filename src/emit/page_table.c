#include "base/arena.h"
#include "emit/page_layout.h"

enum { GAP = 2, NARROWEST_COLUMN = 10 };

void table_add_row(Table *table, const char *const *cells, size_t count) {
    Strings row = {0};
    for (size_t i = 0; i < count; i++)
        VEC_PUSH(row, cells[i]);
    VEC_PUSH(*table, row);
}

static const char *cell_text(const char *cell) {
    if (!cell)
        return "-";
    return text_printable(cell);
}

static size_t widest_cell(Table table, size_t column) {
    size_t widest = 0;
    FOR_EACH (row, table)
        widest = size_max(widest, layout_width(cell_text(row->items[column])));
    return widest;
}

// Of equally wide columns, it gives the last.
static size_t widest_column(const size_t *widths, size_t columns) {
    size_t widest = 0;
    for (size_t column = 0; column < columns; column++)
        if (widths[column] >= widths[widest])
            widest = column;
    return widest;
}

static size_t *column_widths(Table table) {
    size_t columns = table.items[0].count;
    size_t *widths = arena_array(columns, sizeof *widths);
    size_t total = GAP * (columns - 1);
    for (size_t column = 0; column < columns; column++) {
        widths[column] = size_min(widest_cell(table, column), PAGE_WIDTH);
        total += widths[column];
    }
    for (; total > PAGE_WIDTH; total--) {
        size_t widest = widest_column(widths, columns);
        if (widths[widest] <= NARROWEST_COLUMN)
            break;
        widths[widest]--;
    }
    return widths;
}

// Spaces are written only before text, so that no line ends in them.
static void add_line(Page *page, const Strings *cells, const size_t *widths, size_t columns,
                     size_t line) {
    size_t padding = 0;
    for (size_t column = 0; column < columns; column++) {
        const char *piece = "";
        if (line < cells[column].count)
            piece = cells[column].items[line];
        if (*piece) {
            buffer_printf(&page->text, "%*s%s", (int)padding, "", layout_coloured(page, piece));
            padding = 0;
        }
        padding += widths[column] - layout_width(piece) + GAP;
    }
    buffer_add_char(&page->text, '\n');
}

static void add_row(Page *page, Strings row, const size_t *widths) {
    Strings *cells = arena_array(row.count, sizeof *cells);
    size_t height = 0;
    for (size_t column = 0; column < row.count; column++) {
        cells[column] = layout_wrap_tightly(cell_text(row.items[column]), widths[column]);
        height = size_max(height, cells[column].count);
    }
    for (size_t line = 0; line < height; line++)
        add_line(page, cells, widths, row.count, line);
}

void page_table(Page *page, Table table) {
    const size_t *widths = column_widths(table);
    page_blank_line(page);
    FOR_EACH (row, table)
        add_row(page, *row, widths);
    page_blank_line(page);
}
