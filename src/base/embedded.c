#include "base/embedded.h"

#include "base/arena.h"

#include <stdio.h>

// A fault in a table is a fault of the build, which the tests find.
static _Noreturn void broken_build(const char *path, const char *what) {
    fprintf(stderr, "gpuarch: error: built with a faulty %s: %s\n", path, what);
    abort();
}

const char *embedded_text(const char *path) {
    for (const EmbeddedFile *file = embedded_files; file->path; file++)
        if (text_equal(file->path, path))
            return (const char *)file->text;
    broken_build(path, "it is missing");
}

Rows embedded_table(const char *path, size_t columns) {
    Rows rows = {0};
    bool past_heading = false;
    char *rest = text_copy(embedded_text(path));
    for (char *line; (line = strsep(&rest, "\n"));) {
        if (*line == '#' || !*line)
            continue;
        Strings cells = {arena_array(columns, sizeof(char *)), 0, columns};
        for (const char *cell; (cell = strsep(&line, "\t"));)
            VEC_PUSH(cells, text_equal(cell, "-") ? "" : cell);
        if (cells.count != columns)
            broken_build(path,
                         text_format("a row has the wrong number of cells: %s", cells.items[0]));
        if (past_heading)
            VEC_PUSH(rows, cells);
        past_heading = true;
    }
    return rows;
}
