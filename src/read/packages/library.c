#include "read/packages/library.h"

#include "base/arena.h"
#include "base/embedded.h"
#include "base/glob.h"
#include "os/path.h"

enum {
    LIBRARY_NAME,
    LIBRARY_MAKER,
    LIBRARY_NEEDS,
    LIBRARY_ONLY_FOR,
    LIBRARY_LAST,
    LIBRARY_COLUMNS
};
enum { UNSEARCHED_NAME, UNSEARCHED_WHY, UNSEARCHED_COLUMNS };
enum { KNOWN_PACKAGE, KNOWN_FILE, KNOWN_USE, KNOWN_NEEDS, KNOWN_COLUMNS };

// The words of the tables, in the order of the values that they stand for.
#define MAKER_WORDS "nvidia pytorch other"
#define NEEDS_WORDS "all general any"
#define USE_WORDS "usual required per-gpu optional loose"

static VEC(KnownLibrary) known_libraries;

// An empty cell stands for the first word.
static size_t value_of_cell(const char *cell, const char *words) {
    Strings choices = text_words(words, " ");
    for (size_t value = 0; value < choices.count; value++)
        if (text_equal(cell, choices.items[value]))
            return value;
    return 0;
}

static void load_known_libraries(void) {
    Rows rows = embedded_table("data/libraries.tsv", LIBRARY_COLUMNS);
    FOR_EACH (row, rows) {
        const char **cells = row->items;
        KnownLibrary library = {
            .name = cells[LIBRARY_NAME],
            .maker = (LibraryMaker)value_of_cell(cells[LIBRARY_MAKER], MAKER_WORDS),
            .needs = (ContainerNeeds)value_of_cell(cells[LIBRARY_NEEDS], NEEDS_WORDS),
            .only_for = *cells[LIBRARY_ONLY_FOR] ? cells[LIBRARY_ONLY_FOR] : NULL,
            .last_release = text_past(cells[LIBRARY_LAST], " "),
        };
        if (library.last_release)
            library.dropped = capability_of(text_until(cells[LIBRARY_LAST], " "));
        VEC_PUSH(known_libraries, library);
    }
}

// An object or a program of the user's may well be called cublas.o or checkpoint.
static bool is_library_name(const char *name) {
    if (text_ends_nocase(name, ".dll") || text_ends_nocase(name, ".lib"))
        return true;
    return text_starts(name, "lib") && (strstr(name, ".so") || text_ends(name, ".a"));
}

static void cut_at_marker(char *text, const char *marker) {
    char *found = strstr(text, marker);
    if (found)
        *found = '\0';
}

// Gives "cublas" for libcublas.so.13, libcublas-3b81d170.so.11, libcublas_static.a and
// cublas64_13.dll.
static const char *library_stem(const char *name) {
    char *stem = text_until(text_or(text_after(name, "lib"), name), ".-");
    cut_at_marker(stem, "_static");
    cut_at_marker(stem, "64_");
    return stem;
}

const KnownLibrary *library_find(const char *path) {
    static bool loaded;
    if (!path || !is_library_name(path_name(path)))
        return NULL;
    arena_load_once(&loaded, load_known_libraries);
    const char *stem = library_stem(path_name(path));
    FOR_EACH (library, known_libraries)
        if (glob_matches(library->name, stem))
            return library;
    return NULL;
}

// NVIDIA's wheels are named for NVIDIA or for their library, as cutensor-cu12 is.
bool library_is_bundled(const KnownLibrary *library, const Package *package) {
    if (library->maker != MAKER_NVIDIA || !package || package->manager != MANAGER_PIP)
        return false;
    return !text_starts_nocase(package->name, "nvidia") &&
           !text_starts_nocase(library->name, text_until(package->name, "-"));
}

bool library_is_unsearched(const char *path) {
    if (!is_library_name(path_name(path)))
        return false;
    const char *stem = library_stem(path_name(path));
    Rows rows = embedded_table("data/unsearched-libraries.tsv", UNSEARCHED_COLUMNS);
    FOR_EACH (row, rows)
        if (glob_matches(row->items[UNSEARCHED_NAME], stem))
            return true;
    return false;
}

bool package_is_known(const Package *package) {
    const char *name = text_lower(package->name);
    Rows rows = embedded_table("data/packages.tsv", KNOWN_COLUMNS);
    FOR_EACH (row, rows) {
        const char *pattern = row->items[KNOWN_PACKAGE];
        if (!text_equal(pattern, "*") && glob_matches(pattern, name))
            return true;
    }
    return false;
}

KnownFile package_file_find(const Package *package, const char *path) {
    const char *name = text_lower(package->name);
    const char *inside = text_format("/%s", text_or(text_after(path, package->root.text), ""));
    // The files of a conda package have the path of its site-packages before them.
    inside = text_or(text_past(inside, "/site-packages"), inside);
    Rows rows = embedded_table("data/packages.tsv", KNOWN_COLUMNS);
    FOR_EACH (row, rows) {
        const char **cells = row->items;
        if (glob_matches(cells[KNOWN_PACKAGE], name) && glob_matches(cells[KNOWN_FILE], inside))
            return (KnownFile){(UseInPackage)value_of_cell(cells[KNOWN_USE], USE_WORDS),
                               (ContainerNeeds)value_of_cell(cells[KNOWN_NEEDS], NEEDS_WORDS)};
    }
    return (KnownFile){0};
}
