#include "base/embedded.h"

#include "base/arena.h"
#include "base/map.h"

#include <stdio.h>

_Noreturn void embedded_fail(const char *path, const char *what) {
    fprintf(stderr, "gpuarch: error: built with a faulty %s: %s\n", path, what);
    abort();
}

const char *embedded_text(const char *path) {
    for (const EmbeddedFile *file = embedded_files; file->path; file++)
        if (text_equal(file->path, path))
            return (const char *)file->text;
    embedded_fail(path, "it is missing");
}

static Strings parse_table_row(const char *path, char *line, size_t columns) {
    Strings cells = {arena_array(columns, sizeof(char *)), 0, columns};
    while (line) {
        const char *cell = text_cut(&line, '\t');
        if (text_equal(cell, "-"))
            cell = "";
        VEC_PUSH(cells, cell);
    }
    if (cells.count != columns)
        embedded_fail(path, text_format("a row has the wrong number of cells: %s", cells.items[0]));
    return cells;
}

static Rows parse_table(const char *path, size_t columns) {
    Rows rows = {0};
    bool past_heading = false;
    char *rest = text_copy(embedded_text(path));
    while (rest) {
        char *line = text_cut(&rest, '\n');
        if (*line == '#' || !*line)
            continue;
        Strings cells = parse_table_row(path, line, columns);
        if (past_heading)
            VEC_PUSH(rows, cells);
        past_heading = true;
    }
    return rows;
}

Rows embedded_table(const char *path, size_t columns) {
    static Map tables;
    Rows *rows = map_get(&tables, path);
    if (!rows) {
        Arena *before = arena_use(arena_lasting());
        rows = arena_alloc(sizeof *rows);
        *rows = parse_table(path, columns);
        map_set(&tables, text_copy(path), rows);
        arena_use(before);
    }
    return *rows;
}
