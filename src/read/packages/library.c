#include "read/packages/library.h"

#include "base/arena.h"
#include "base/embedded.h"
#include "base/glob.h"
#include "os/path.h"

enum { COLUMN_NAME, COLUMN_MAKER, COLUMN_NEEDS, COLUMN_ONLY_FOR, COLUMNS };
enum { UNSEARCHED_NAME, UNSEARCHED_WHY, UNSEARCHED_COLUMNS };

static VEC(KnownLibrary) libraries;

static void load_libraries(void) {
    Rows rows = embedded_table("data/libraries.tsv", COLUMNS);
    FOR_EACH (row, rows) {
        KnownLibrary library = {.name = row->items[COLUMN_NAME]};
        if (text_equal(row->items[COLUMN_MAKER], "pytorch"))
            library.maker = MAKER_PYTORCH;
        if (text_equal(row->items[COLUMN_MAKER], "other"))
            library.maker = MAKER_OTHER;
        if (text_equal(row->items[COLUMN_NEEDS], "general"))
            library.needs = NEEDS_GENERAL;
        if (text_equal(row->items[COLUMN_NEEDS], "any"))
            library.needs = NEEDS_ANY;
        if (*row->items[COLUMN_ONLY_FOR])
            library.only_for = row->items[COLUMN_ONLY_FOR];
        VEC_PUSH(libraries, library);
    }
}

// An object or a program of the user's may well be called cublas.o or checkpoint.
static bool is_library_name(const char *name) {
    if (text_ends_nocase(name, ".dll") || text_ends_nocase(name, ".lib"))
        return true;
    return text_starts(name, "lib") && (strstr(name, ".so") || text_ends(name, ".a"));
}

static void cut_at(char *text, const char *marker) {
    char *found = strstr(text, marker);
    if (found)
        *found = '\0';
}

// Gives "cublas" for libcublas.so.13, libcublas-3b81d170.so.11, libcublas_static.a and
// cublas64_13.dll.
static const char *stem_of(const char *name) {
    char *stem = text_until(text_or(text_after(name, "lib"), name), ".-");
    cut_at(stem, "_static");
    cut_at(stem, "64_");
    return stem;
}

const KnownLibrary *library_find(const char *path) {
    static bool loaded;
    if (!path || !is_library_name(path_name(path)))
        return NULL;
    arena_load_once(&loaded, load_libraries);
    const char *stem = stem_of(path_name(path));
    FOR_EACH (library, libraries)
        if (glob_matches(library->name, stem))
            return library;
    return NULL;
}

bool library_is_unsearched(const char *path) {
    if (!is_library_name(path_name(path)))
        return false;
    const char *stem = stem_of(path_name(path));
    Rows rows = embedded_table("data/unsearched-libraries.tsv", UNSEARCHED_COLUMNS);
    FOR_EACH (row, rows)
        if (glob_matches(row->items[UNSEARCHED_NAME], stem))
            return true;
    return false;
}

const char *reported_file_name(const char *path) {
    const char *name = path_name(path);
    const char *mark = strrchr(name, '!');
    return mark ? mark + 1 : name;
}
