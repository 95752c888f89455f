#include "archive/file_name.h"

#include "base/arena.h"
#include "base/embedded.h"
#include "os/path.h"

enum { COLUMN_ROLE, COLUMN_ENDINGS, COLUMN_COUNT };

static const char *const ROLES[ENDING_COUNT] = {
    [ENDING_SOURCE] = "source",   [ENDING_DATA] = "data", [ENDING_ZIP] = "zip",
    [ENDING_PACKAGE] = "package", [ENDING_TAR] = "tar",   [ENDING_COMPRESSION] = "compression",
    [ENDING_CODE] = "code",
};

static Strings endings[ENDING_COUNT];

static void load_endings(void) {
    Rows rows = embedded_table("data/file-endings.tsv", COLUMN_COUNT);
    FOR_EACH (row, rows) {
        for (Ending role = 0; role < ENDING_COUNT; role++) {
            if (text_equal(row->items[COLUMN_ROLE], ROLES[role]))
                strings_add_all(&endings[role], text_words(row->items[COLUMN_ENDINGS], " "));
        }
    }
}

static bool has_ending(const char *name, Ending role) {
    static bool loaded;
    arena_load_once(&loaded, load_endings);
    const char *dot = strrchr(name, '.');
    if (!dot)
        return false;
    FOR_EACH (ending, endings[role]) {
        if (text_equal_nocase(dot, *ending))
            return true;
    }
    return false;
}

Ending ending_of(const char *name) {
    for (Ending role = 0; role < ENDING_COUNT; role++) {
        if (has_ending(name, role))
            return role;
    }
    return ENDING_UNKNOWN;
}

bool name_is_of_source(const char *name) {
    return has_ending(name, ENDING_SOURCE);
}

const char *name_without_compression(const char *name) {
    if (!has_ending(name, ENDING_COMPRESSION))
        return name;
    return text_slice(name, (size_t)(strrchr(name, '.') - name));
}

bool name_is_of_archive(const char *name) {
    const char *inner = name_without_compression(name);
    return has_ending(inner, ENDING_TAR) || has_ending(inner, ENDING_PACKAGE);
}

bool name_promises_code(const char *name) {
    const char *inner = name_without_compression(name);
    return name_is_of_archive(inner) || has_ending(inner, ENDING_CODE) ||
           has_ending(inner, ENDING_ZIP) || strstr(path_name(inner), ".so.");
}

bool name_is_of_packed_code(const char *name) {
    if (!has_ending(name, ENDING_COMPRESSION))
        return has_ending(name, ENDING_TAR) && !text_ends_nocase(name, ".tar");
    return name_promises_code(name);
}

bool name_tells_only_compression(const char *name) {
    if (!has_ending(name, ENDING_COMPRESSION))
        return false;
    const char *dot = strrchr(path_name(name_without_compression(name)), '.');
    return !dot || is_digit(dot[1]);
}
