#include "read/packages/wheel_record.h"

#include "base/csv.h"

bool wheel_record_next(const char **cursor, RecordRow *row) {
    *cursor += strspn(*cursor, "\r\n");
    if (!**cursor)
        return false;
    const char *path = csv_read_cell(cursor, ',');
    row->path = text_or(text_after(path, "./"), path);
    row->fields = text_or(text_after(*cursor, ","), *cursor);
    row->fields_size = strcspn(row->fields, "\r\n");
    *cursor = row->fields + row->fields_size;
    return true;
}

bool wheel_record_find(const char *text, const char *path, RecordRow *row) {
    // Searching is far quicker than parsing, but CSV doubles a quote in a name.
    if (!strchr(path, '"') && !strstr(text, path))
        return false;
    while (wheel_record_next(&text, row)) {
        if (text_equal(row->path, path))
            return true;
    }
    return false;
}

Strings wheel_record_paths(const char *text) {
    Strings paths = {0};
    RecordRow row;
    while (wheel_record_next(&text, &row))
        VEC_PUSH(paths, row.path);
    return paths;
}
