#include "archive/sonames.h"

#include "base/arena.h"
#include "base/embedded.h"

enum { COLUMN_START, COLUMN_ROLE, COLUMN_COUNT };

static Rows rows;

static void load_rows(void) {
    rows = embedded_table("data/cuda-sonames.tsv", COLUMN_COUNT);
}

static SonameRole role_named(const char *word) {
    if (text_equal(word, "cuda"))
        return SONAME_CUDA;
    if (text_equal(word, "driver"))
        return SONAME_DRIVER;
    return SONAME_RUNTIME;
}

SonameRole soname_role(const char *name) {
    static bool loaded;
    arena_load_once(&loaded, load_rows);
    FOR_EACH (row, rows) {
        if (text_starts_nocase(name, row->items[COLUMN_START]))
            return role_named(row->items[COLUMN_ROLE]);
    }
    return SONAME_OTHER;
}

bool soname_is_followed(const char *name) {
    SonameRole role = soname_role(name);
    return role == SONAME_OTHER || role == SONAME_CUDA;
}
