#include "read/compiles/build_names.h"

#include "base/arena.h"
#include "base/embedded.h"
#include "os/path.h"

enum { COLUMN_ROLE, COLUMN_PATTERNS, COLUMN_MEANING, COLUMN_COUNT };

static const char *const ROLE_NAMES[NAME_ROLE_COUNT] = {
    [NAME_CODE] = "code",
    [NAME_OBJECT] = "object",
    [NAME_PER_TARGET] = "per-target",
    [NAME_SOURCE] = "source",
    [NAME_PROBE] = "probe",
    [NAME_SKIPPED] = "skipped",
    [NAME_SKIPPED_PATH] = "skipped-path",
    [NAME_ENVIRONMENT] = "environment",
    [NAME_SITE] = "site",
    [NAME_GENERATED] = "generated",
    [NAME_MANIFEST] = "manifest",
    [NAME_FINDCUDA_SCRIPT] = "findcuda-script",
    [NAME_FOREIGN_PACKAGE] = "foreign-package",
    [NAME_PLACE_OPTION] = "place-option",
    [NAME_PLACE_VARIABLE] = "place-variable",
    [NAME_PLACE_ENVIRONMENT] = "place-environment",
};

static Strings patterns[NAME_ROLE_COUNT];
// For each role, the last character of each pattern. It rules out most of the names in a large
// tree.
static Buffer endings[NAME_ROLE_COUNT];

static void load(void) {
    Rows rows = embedded_table("data/build-names.tsv", COLUMN_COUNT);
    FOR_EACH (row, rows)
        for (size_t role = 0; role < NAME_ROLE_COUNT; role++)
            if (text_equal(row->items[COLUMN_ROLE], ROLE_NAMES[role]))
                strings_add_all(&patterns[role], text_words(row->items[COLUMN_PATTERNS], " "));
    for (size_t role = 0; role < NAME_ROLE_COUNT; role++)
        FOR_EACH (pattern, patterns[role])
            buffer_add_char(&endings[role], (*pattern)[strlen(*pattern) - 1]);
}

Strings name_patterns(NameRole role) {
    static bool loaded;
    arena_load_once(&loaded, load);
    return patterns[role];
}

// After a mismatch, the last star takes one more character and the match starts again from there.
static bool matches(const char *pattern, const char *name) {
    const char *after_star = NULL;
    const char *retry = NULL;
    while (*name) {
        if (*pattern == '*') {
            after_star = ++pattern;
            retry = name;
        } else if (*pattern == *name) {
            pattern++;
            name++;
        } else if (after_star) {
            pattern = after_star;
            name = ++retry;
        } else {
            return false;
        }
    }
    return !*pattern || text_equal(pattern, "*");
}

bool name_is(NameRole role, const char *name) {
    Strings candidates = name_patterns(role);
    if (!*name)
        return false;
    char last = name[strlen(name) - 1];
    for (size_t i = 0; i < candidates.count; i++) {
        char ending = endings[role].data[i];
        if ((ending == last || ending == '*') && matches(candidates.items[i], name))
            return true;
    }
    return false;
}

bool path_is_of_probe(const char *path) {
    Strings steps = text_words(path, "/\\");
    FOR_EACH (step, steps)
        if (name_is(NAME_PROBE, *step))
            return true;
    return false;
}

const char *path_stem(const char *path) {
    return text_until(path_name(path), ".");
}

// ".." goes by the real parent, since the folder may have been reached through a link.
static const char *step_up(const char *folder) {
    return path_parent(text_or(path_real(folder), folder));
}

const char *path_from(const char *folder, const char *path) {
    if (!path_is_absolute(path))
        path = path_join(folder, path);
    path = path_with_slashes(path);
    size_t root_size = strcspn(path, "/") + 1;
    if (root_size > strlen(path))
        return path;
    const char *result = text_slice(path, root_size);
    Strings steps = text_words(path + root_size, "/");
    FOR_EACH (step, steps) {
        if (text_equal(*step, ".."))
            result = step_up(result);
        else if (!text_equal(*step, "."))
            result = path_join(result, *step);
    }
    return result;
}

bool path_is_within(const char *path, const char *folder) {
    const char *rest = text_after(path, folder);
    if (!rest)
        return false;
    return !*rest || *rest == '/' || text_ends(folder, "/");
}
