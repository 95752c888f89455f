#include "base/csv.h"
#include "commands/import/tables/table.h"

// A quote that is not closed within this many lines is a stray one.
enum { MOST_LINES_IN_A_CELL = 100 };

char csv_delimiter_of(const char *line) {
    bool is_quoted = false;
    char found = 0;
    for (const char *c = line; *c; c++) {
        if (*c == '"')
            is_quoted = !is_quoted;
        if (is_quoted)
            continue;
        if (is_one_of(*c, ";\t|"))
            return *c;
        if (*c == ',')
            found = ',';
    }
    return found;
}

typedef struct {
    const Input *input;
    size_t line;
    const char *cursor;
    char delimiter;
} Scanner;

static const char *skip_spaces(const char *text) {
    return text + strspn(text, " ");
}

// Reads from an opening quote to the one that closes it. Returns NULL, and moves nothing, when no
// quote closes it at the end of a cell.
static const char *read_quoted(Scanner *scanner) {
    Buffer cell = {0};
    size_t line = scanner->line;
    const char *c = csv_read_quoted(skip_spaces(scanner->cursor) + 1, &cell);
    while (!c) {
        line++;
        if (line == scanner->input->count || line - scanner->line > MOST_LINES_IN_A_CELL)
            return NULL;
        buffer_add_char(&cell, '\n');
        c = csv_read_quoted(scanner->input->lines[line].text, &cell);
    }
    c = skip_spaces(c);
    if (*c && *c != scanner->delimiter)
        return NULL;
    scanner->line = line;
    scanner->cursor = c;
    return text_trim(buffer_text(&cell));
}

static const char *read_plain(Scanner *scanner) {
    const char *start = scanner->cursor;
    const char *end = start;
    while (*end && *end != scanner->delimiter) {
        if (*end == '[') {
            const char *past_numbers = end + 1 + strspn(end + 1, DIGITS ",-");
            if (*past_numbers == ']')
                end = past_numbers;
        }
        end++;
    }
    scanner->cursor = end;
    while (start < end && is_one_of(*start, BLANKS))
        start++;
    while (end > start && is_one_of(end[-1], BLANKS))
        end--;
    return text_slice(start, (size_t)(end - start));
}

TableRow csv_record(const Input *input, size_t first, char delimiter) {
    Scanner scanner = {input, first, input->lines[first].text, delimiter};
    TableRow row = {.first_line = (uint32_t)first};
    for (;;) {
        const char *cell = NULL;
        if (*skip_spaces(scanner.cursor) == '"')
            cell = read_quoted(&scanner);
        if (!cell)
            cell = read_plain(&scanner);
        VEC_PUSH(row.cells, cell);
        if (!*scanner.cursor)
            break;
        scanner.cursor++;
    }
    row.end_line = (uint32_t)scanner.line + 1;
    return row;
}
