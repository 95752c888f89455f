// Markdown's tables, and the grid, simple and list tables of reStructuredText.
#include "commands/import/tables/table.h"

#include "commands/import/gpu_signs.h"

enum { LONGEST_MARKED_UP_CELL = 2000 };

// What a web page writes in place of a plain character.
static const struct {
    const char *written;
    const char *plain;
} WEB_SPELLINGS[] = {
    {"`__", ""},           {"`_", ""},
    {"<br>", ", "},        {"<br/>", ", "},
    {"<br />", ", "},      {"&nbsp;", " "},
    {"&times;", "x"},      {"\xe2\x80\x91", "-"}, // a hyphen that does not break
    {"\xe2\x80\x93", "-"},                        // an en dash
};

// What stands between these is no part of a name: A10<sup>0</sup> is no A100.
static const struct {
    const char *start;
    const char *end;
} ASIDES[] = {{"<sup>", "</sup>"}, {"<sub>", "</sub>"}, {"[^", "]"},
              {"~~", "~~"},        {"<del>", "</del>"}, {"<s>", "</s>"}};

// The text after a footnote mark or a struck-out passage, or NULL where none starts it.
static const char *past_aside(const char *text) {
    for (size_t i = 0; i < COUNT_OF(ASIDES); i++) {
        const char *inside = text_after(text, ASIDES[i].start);
        if (inside)
            return text_past(inside, ASIDES[i].end);
    }
    return NULL;
}

// "<16GB, K80 >12GB" and "<V100>" are text.
static bool starts_with_tag(const char *text) {
    if (*text != '<' || !strchr(text, '>') || text_starts(text, "<none>"))
        return false;
    return !is_one_of(text[1], DIGITS " =") && !text_is_gpu_name(text_until(text + 1, ">"));
}

// The text after "](address)" or "][label]", or NULL where neither starts it.
static const char *past_link_target(const char *text) {
    if (text_starts(text, "]("))
        return text_past(text, ")");
    if (text_starts(text, "][") && is_letter(text[2]))
        return text_past(text + 1, "]");
    return NULL;
}

// Adds the plain form of what starts the text, and returns the text after it.
static const char *add_plain(Buffer *out, const char *text) {
    for (size_t i = 0; i < COUNT_OF(WEB_SPELLINGS); i++) {
        if (text_starts(text, WEB_SPELLINGS[i].written)) {
            buffer_add(out, WEB_SPELLINGS[i].plain);
            return text + strlen(WEB_SPELLINGS[i].written);
        }
    }
    if (past_link_target(text)) {
        char *link_start = strrchr(buffer_text(out), '[');
        if (link_start)
            *link_start = ' ';
        return past_link_target(text);
    }
    if (past_aside(text))
        return past_aside(text);
    if (starts_with_tag(text))
        return strchr(text, '>') + 1;
    if (!is_one_of(*text, "*`\\|"))
        buffer_add_char(out, *text);
    return text + 1;
}

const char *text_without_markup(const char *cell) {
    if (strlen(cell) > LONGEST_MARKED_UP_CELL)
        return cell;
    Buffer text = {0};
    while (*cell)
        cell = add_plain(&text, cell);
    return strings_join(text_words(buffer_text(&text), BLANKS), " ");
}

// The cells between the bars of "| a | b |" or "a | b".
static Strings cells_between_bars(const char *line) {
    Strings cells = text_fields(line + (*line == '|'), '|');
    if (cells.count > 1 && !**VEC_LAST(cells))
        cells.count--;
    return cells;
}

static void add_markup_row(GpuTable *table, Strings cells, size_t index) {
    VEC_PUSH(table->rows, (TableRow){cells, (uint32_t)index, (uint32_t)index + 1});
}

// Joins a further line of a row to its cells.
static void continue_row(GpuTable *table, Strings cells, size_t index) {
    TableRow *row = VEC_LAST(table->rows);
    for (size_t i = 0; i < cells.count; i++) {
        if (i >= row->cells.count)
            VEC_PUSH(row->cells, cells.items[i]);
        else if (*cells.items[i])
            row->cells.items[i] = text_format("%s %s", row->cells.items[i], cells.items[i]);
    }
    row->end_line = (uint32_t)index + 1;
}

bool is_markdown_rule(const char *text) {
    return is_one_of(*text, "|-:") && strchr(text + 1, '|') && strchr(text, '-') &&
           text_is_made_of(text, "|-: \t");
}

// Each of these four puts the heading and the rows into table->rows, and returns as a BlockReader.
static size_t read_markdown(GpuTable *table, size_t first) {
    const Input *input = table->input;
    size_t rule = input_skip_blanks(input, first + 1);
    if (!strchr(input_text(input, first), '|') || !is_markdown_rule(input_text(input, rule)))
        return first;
    add_markup_row(table, cells_between_bars(input_text(input, first)), first);
    size_t width = table->rows.items[0].cells.count;
    char edge = *input_text(input, first);
    size_t end = rule + 1;
    for (;;) {
        size_t index = input_skip_blanks(input, end);
        const char *text = input_text(input, index);
        if (!strchr(text, '|') || (edge == '|' && *text != '|') ||
            is_markdown_rule(input_text(input, input_skip_blanks(input, index + 1))))
            return end;
        Strings cells = cells_between_bars(text);
        if (index > end && cells.count != width)
            return end;
        add_markup_row(table, cells, index);
        end = index + 1;
    }
}

static bool is_grid_rule(const char *text) {
    return *text == '+' && is_one_of(text[1], "-=") && text_is_made_of(text, "+-=:| ");
}

// Where a cell spans several rows, the rule between them is left open.
static bool is_inner_rule(const char *text) {
    return is_one_of(*text, "+|") && strstr(text, "+-") && text_is_made_of(text, "+-=:| ");
}

static void repeat_spanning_cells(const GpuTable *table, Strings cells, const char *rule) {
    char *bars = text_trim(rule);
    for (char *corner = strchr(bars, '+'); corner; corner = strchr(corner, '+'))
        *corner = '|';
    Strings stretches = cells_between_bars(bars);
    if (!table->rows.count || stretches.count != cells.count)
        return;
    for (size_t i = 0; i < cells.count; i++)
        if (!*cells.items[i] && !*stretches.items[i])
            cells.items[i] = row_cell(VEC_LAST(table->rows), i);
}

// A bar inside a cell starts a line block, so the rule above says which bars part the cells.
static Strings cells_under_rule(const char *line, const char *rule) {
    if (strlen(text_trim(line)) != strlen(text_trim(rule)))
        return cells_between_bars(line);
    Strings cells = {0};
    const char *corner = rule;
    for (const char *next = strchr(rule + 1, '+'); next; next = strchr(next + 1, '+')) {
        if (line[next - rule] != '|')
            continue;
        VEC_PUSH(cells,
                 text_trim(text_slice(line + (corner - rule) + 1, (size_t)(next - corner) - 1)));
        corner = next;
    }
    return cells.count ? cells : cells_between_bars(line);
}

static bool starts_with_empty_cell(Strings cells) {
    return !*cells.items[0];
}

// Rules part the rows of reStructuredText, while programs draw none between theirs. So a line goes
// on with the row above only where its first cell is empty.
static size_t read_grid_table(GpuTable *table, size_t first) {
    const Input *input = table->input;
    if (!is_grid_rule(input_text(input, first)))
        return first;
    const char *rule_above = input_text(input, first); // NULL inside a row
    size_t end = first + 1;
    for (;;) {
        size_t index = input_skip_blanks(input, end);
        const char *text = input_text(input, index);
        if ((is_grid_rule(text) || is_inner_rule(text)) && !rule_above) {
            rule_above = text;
        } else if (*text == '|' &&
                   (index == end || !is_markdown_rule(input_text(input, index + 1)))) {
            Strings cells = cells_under_rule(text, input_text(input, first));
            if (rule_above)
                repeat_spanning_cells(table, cells, rule_above);
            if (!rule_above && table->rows.count && starts_with_empty_cell(cells))
                continue_row(table, cells, index);
            else
                add_markup_row(table, cells, index);
            rule_above = NULL;
        } else {
            return end;
        }
        end = index + 1;
    }
}

static bool is_simple_rule(const char *text) {
    return *text == '=' && strstr(text, " =") && text_is_made_of(text, "= ");
}

static size_t read_simple_table(GpuTable *table, size_t first) {
    enum { RULES = 3 }; // above the heading, below it, and at the end
    const Input *input = table->input;
    if (!is_simple_rule(input_text(input, first)))
        return first;
    ColumnSpans columns = aligned_words(input->lines[first].text);
    int rules = 1;
    size_t index = first + 1;
    for (; index < input->count && rules < RULES; index++) {
        const char *text = input_text(input, index);
        if (is_simple_rule(text)) {
            rules++;
        } else if (*text && !text_is_made_of(text, "- ")) {
            Strings cells = aligned_cells(input->lines[index].text, columns);
            if (table->rows.count && starts_with_empty_cell(cells))
                continue_row(table, cells, index);
            else
                add_markup_row(table, cells, index);
        }
    }
    if (rules < RULES)
        table->rows.count = 0;
    return index;
}

static size_t read_list_table(GpuTable *table, size_t first) {
    const Input *input = table->input;
    if (!text_starts(input_text(input, first), ".. list-table::"))
        return first;
    size_t end = first + 1;
    for (;;) {
        size_t index = input_skip_blanks(input, end);
        const char *text = input_text(input, index);
        if (index == input->count || text == input->lines[index].text)
            return end;
        bool starts_row =
            text_starts(text, "* -") || text_starts(text, "- -") || text_starts(text, "- *");
        if (starts_row) {
            add_markup_row(table, (Strings){0}, index);
            text += strlen("* ");
        }
        if (table->rows.count) {
            TableRow *row = VEC_LAST(table->rows);
            if (is_one_of(*text, "-*") && (!text[1] || text[1] == ' '))
                VEC_PUSH(row->cells, text + 1);
            else if (row->cells.count)
                *VEC_LAST(row->cells) = text_format("%s %s", *VEC_LAST(row->cells), text);
            row->end_line = (uint32_t)index + 1;
        }
        end = index + 1;
    }
}

static bool import_by_rows(GpuTable table) {
    TableRow heading = table.rows.items[0];
    table.headings = heading.cells;
    table.heading_line = heading.first_line;
    table.rows.items++;
    table.rows.count--;
    table_name_columns(&table);
    if (!table_settle_columns(&table))
        return false;
    table_import(&table);
    if (!text_shows_gpu(strings_join(heading.cells, " ")))
        input_mark_used(table.input, heading.first_line, heading.end_line);
    return true;
}

// A page may have a column for each kind of machine, and a row such as "| GPU | 4x A100 | T4 |".
static void import_by_columns(const GpuTable *table) {
    ColumnKind kinds[] = {COLUMN_GPU};
    FOR_EACH (row, table->rows) {
        if (column_kind_of(row_cell(row, 0)) != COLUMN_GPU ||
            !text_names_gpu_model(strings_join(row->cells, " ")))
            continue;
        GpuTable turned = {.input = table->input, .style = TABLE_DOCUMENT, .kinds = {kinds, 1, 0}};
        for (size_t column = 1; column < row->cells.count; column++) {
            Strings cell = {row->cells.items + column, 1, 0};
            VEC_PUSH(turned.rows, (TableRow){cell, row->first_line, row->end_line});
        }
        table_import(&turned);
    }
}

size_t markup_table_read(Input *input, size_t first) {
    static size_t (*const syntaxes[])(GpuTable *, size_t) = {read_grid_table, read_markdown,
                                                             read_simple_table, read_list_table};
    GpuTable table = {.input = input, .style = TABLE_DOCUMENT};
    size_t end = first;
    for (size_t i = 0; i < COUNT_OF(syntaxes) && end == first; i++)
        end = syntaxes[i](&table, first);
    if (table.rows.count < 2)
        return first;
    if (table.rows.items[0].cells.count > TABLE_MOST_COLUMNS)
        return end;
    FOR_EACH (row, table.rows)
        FOR_EACH (cell, row->cells)
            *cell = text_without_markup(*cell);
    // The lines of a table about something else stay unused.
    if (!import_by_rows(table))
        import_by_columns(&table);
    return end;
}
