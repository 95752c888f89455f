#include "base/csv.h"

const char *csv_read_quoted(const char *text, Buffer *cell) {
    for (const char *at = text; *at; at++) {
        if (*at == '"') {
            at++;
            if (*at != '"')
                return at;
        }
        buffer_add_char(cell, *at);
    }
    return NULL;
}

const char *csv_read_cell(const char **cursor, char delimiter) {
    const char ends[] = {delimiter, '\r', '\n', '\0'};
    Buffer cell = {0};
    if (**cursor == '"')
        *cursor = text_or(csv_read_quoted(*cursor + 1, &cell), *cursor + strlen(*cursor));
    size_t size = strcspn(*cursor, ends);
    buffer_add_bytes(&cell, *cursor, size);
    *cursor += size;
    return buffer_text(&cell);
}
