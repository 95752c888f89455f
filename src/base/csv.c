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
    Buffer quoted = {0};
    if (**cursor == '"')
        *cursor = text_or(csv_read_quoted(*cursor + 1, &quoted), *cursor + strlen(*cursor));
    const char *plain = text_until(*cursor, ends);
    *cursor += strlen(plain);
    return quoted.size ? text_format("%s%s", quoted.data, plain) : plain;
}
