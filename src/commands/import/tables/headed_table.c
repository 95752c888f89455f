// CSV, or columns that are lined up with blanks, under a heading.
#include "base/arena.h"
#include "commands/import/gpu_signs.h"
#include "commands/import/readers.h"
#include "commands/import/tables/table.h"
#include "core/inventory/source.h"

enum { LONGEST_HEADING_LINE = 4000 };

ColumnSpans aligned_words(const char *line) {
    ColumnSpans words = {0};
    size_t position = strspn(line, BLANKS);
    while (line[position]) {
        ColumnSpan word = {position, position + strcspn(line + position, BLANKS)};
        VEC_PUSH(words, word);
        position = word.end + strspn(line + word.end, BLANKS);
    }
    return words;
}

static Strings aligned_texts(const char *line, ColumnSpans spans) {
    Strings texts = {0};
    FOR_EACH (span, spans)
        VEC_PUSH(texts, text_slice(line + span->start, span->end - span->start));
    return texts;
}

// A word belongs to the next column once it starts under it, or ends under it when aligned right.
static bool reaches(ColumnSpan word, ColumnSpan column, ColumnSpan next) {
    if (word.start >= next.start)
        return true;
    return word.end > next.start && word.start > column.end;
}

Strings aligned_cells(const char *line, ColumnSpans columns) {
    ColumnSpans cells = {arena_array(columns.count, sizeof(ColumnSpan)), columns.count,
                         columns.count};
    ColumnSpans words = aligned_words(line);
    size_t column = 0;
    FOR_EACH (word, words) {
        while (column + 1 < columns.count &&
               reaches(*word, columns.items[column], columns.items[column + 1]))
            column++;
        if (!cells.items[column].end)
            cells.items[column].start = word->start;
        cells.items[column].end = word->end;
    }
    return aligned_texts(line, cells);
}

bool aligned_is_padded(const char *line) {
    const char *gap = strstr(line + strspn(line, " "), "  ");
    return gap && gap[strspn(gap, " ")];
}

typedef struct {
    GpuTable table;
    char delimiter;      // ' ' for columns that are lined up
    ColumnSpans columns; // of such a table
    bool is_padded;
} HeadedTable;

// "GPU Model" is one heading, if the two words together are a known one.
static ColumnSpans heading_spans(const char *line) {
    ColumnSpans words = aligned_words(line);
    ColumnSpans spans = {0};
    bool is_padded = aligned_is_padded(line);
    FOR_EACH (word, words) {
        if (is_padded && spans.count && VEC_LAST(spans)->end + 1 == word->start) {
            size_t start = VEC_LAST(spans)->start;
            const char *both = text_slice(line + start, word->end - start);
            bool is_shouted = text_equal(both, text_upper(both));
            if (column_kind_of(both) != COLUMN_UNKNOWN && !(is_shouted && strstr(both, " NODE"))) {
                VEC_LAST(spans)->end = word->end;
                continue;
            }
        }
        VEC_PUSH(spans, *word);
    }
    return spans;
}

// Prose has the words "GPU" and "node" too, but is neither padded nor in capitals.
static bool may_be_aligned_heading(const char *line) {
    if (strpbrk(line, "=,") || strstr(line, ": ") || strcspn(line, " ") == strlen(line))
        return false;
    if (aligned_is_padded(line) || text_equal(line, text_upper(line)))
        return true;
    Strings words = text_words(line, BLANKS);
    size_t known = 0;
    FOR_EACH (word, words)
        known += column_kind_of(*word) != COLUMN_UNKNOWN;
    return known * 2 > words.count;
}

static bool read_heading(HeadedTable *reader, size_t index) {
    GpuTable *table = &reader->table;
    const char *line = table->input->lines[index].text;
    if (strlen(line) > LONGEST_HEADING_LINE)
        return false;
    table->heading_line = index;
    reader->delimiter = csv_delimiter_of(line);
    if (!reader->delimiter && may_be_aligned_heading(line)) {
        reader->delimiter = ' ';
        reader->columns = heading_spans(line);
        reader->is_padded = aligned_is_padded(line);
        table->style = TABLE_LISTING;
        table->headings = aligned_texts(line, reader->columns);
    } else {
        if (!reader->delimiter)
            reader->delimiter = ',';
        table->headings = csv_record(table->input, index, reader->delimiter).cells;
    }
    if (!table->headings.count || !cells_are_gpu_heading(table->headings))
        return false;
    table_name_columns(table);
    if (table_has_column(table, COLUMN_GRES))
        table->style = TABLE_LISTING;
    return true;
}

// A name of two words and a blank cell leave as many words as there are columns.
static bool has_name_of_several_words(const HeadedTable *reader, const char *line) {
    size_t column = table_find_column(&reader->table, COLUMN_GPU);
    if (!reader->is_padded || column == reader->table.kinds.count)
        return false;
    const char *name = aligned_cells(line, reader->columns).items[column];
    return strchr(name, ' ') && !aligned_is_padded(name) && text_starts_as_drivers_name(name);
}

static TableRow split_headed_row(const HeadedTable *reader, size_t index) {
    const GpuTable *table = &reader->table;
    if (reader->delimiter != ' ')
        return csv_record(table->input, index, reader->delimiter);
    const char *line = table->input->lines[index].text;
    TableRow row = {text_words(line, BLANKS), (uint32_t)index, (uint32_t)index + 1};
    if (row.cells.count == table->kinds.count && !has_name_of_several_words(reader, line))
        return row;
    if (reader->is_padded)
        row.cells = aligned_cells(line, reader->columns);
    else if (*line == ' ' && row.cells.count + 1 == table->kinds.count)
        row.cells = text_fields(line, ' '); // sinfo leaves the hosts of an empty partition blank
    return row;
}

// Most of a heading's cells are known words, while a row may have one, such as the partition "gpu".
static bool is_another_heading(const HeadedTable *reader, const TableRow *row) {
    size_t known = 0;
    FOR_EACH (cell, row->cells)
        known += column_kind_of(*cell) != COLUMN_UNKNOWN && !strpbrk(*cell, DIGITS ":");
    if (known * 2 > row->cells.count)
        return true;
    if (strpbrk(input_text(reader->table.input, row->first_line), DIGITS))
        return false;
    HeadedTable next = {.table.input = reader->table.input};
    return read_heading(&next, row->first_line) &&
           (next.delimiter != reader->delimiter || next.table.kinds.items[0] != COLUMN_UNKNOWN);
}

static bool is_of_another_format(const HeadedTable *reader, const char *text) {
    if (text_starts_nocase(text, "NodeName=") || text_starts(text, "PartitionName="))
        return true;
    bool has_bars_of_its_own = *text == '|' || strstr(text, "|gpu:") || strstr(text, "|(null)");
    if (has_bars_of_its_own && reader->delimiter != '|')
        return true;
    if (*text == '|' && *input_text(reader->table.input, reader->table.heading_line) != '|')
        return true;
    if (reader->delimiter == ' ' && pasted_is_command(text))
        return true;
    return (strstr(text, ": ") || strstr(text, " = ")) && key_values_would_open(text);
}

// An empty row, a comment, or the rule under the heading.
static bool is_filler(const HeadedTable *reader, const char *text) {
    if (!*text || line_is_comment(text) || text_is_made_of(text, " ,;\t\""))
        return true;
    return !reader->table.rows.count && text_is_made_of(text, "-=_ ");
}

// Whether the line has several words, and each starts where a padded column does.
static bool lines_up(const HeadedTable *reader, const char *line) {
    ColumnSpans words = aligned_words(line);
    size_t matched = 0;
    FOR_EACH (column, reader->columns)
        if (matched < words.count && words.items[matched].start == column->start)
            matched++;
    return reader->is_padded && matched > 1 && matched == words.count;
}

static Fit fit_of(const HeadedTable *reader, const TableRow *row) {
    if (reader->delimiter != ' ')
        return table_fit_delimited(&reader->table, row);
    return table_fit_aligned(&reader->table, row,
                             lines_up(reader, reader->table.input->lines[row->first_line].text));
}

// Returns the index of the line after the last row.
static size_t read_rows_under_heading(HeadedTable *reader, size_t first) {
    Input *input = reader->table.input;
    size_t end = first;
    for (size_t index = first; index < input->count; index = size_max(index + 1, end)) {
        const char *text = input_text(input, index);
        if (is_filler(reader, text))
            continue;
        if (is_of_another_format(reader, text))
            break;
        TableRow row = split_headed_row(reader, index);
        Fit fit = fit_of(reader, &row);
        if (fit == FIT_NONE || (fit == FIT_WEAK && is_another_heading(reader, &row)))
            break;
        VEC_PUSH(reader->table.rows, row);
        end = row.end_line;
    }
    return end;
}

size_t headed_table_read(Input *input, size_t first) {
    HeadedTable reader = {.table.input = input};
    if (!read_heading(&reader, first))
        return first;
    GpuTable *table = &reader.table;
    size_t end = read_rows_under_heading(&reader, first + 1);
    if (!table->rows.count)
        return first;
    // The lines of a table about something else stay unused.
    if (!table_settle_columns(table))
        return end;
    input_mark_used(input, first, first + 1);
    table_import_unless_cut(table, reader.delimiter);
    return end;
}
