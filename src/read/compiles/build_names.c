#include "read/compiles/build_names.h"

#include "base/arena.h"
#include "base/embedded.h"
#include "base/glob.h"
#include "os/path.h"

enum { NAMES_ROLE, NAMES_PATTERNS, NAMES_MEANING, NAMES_COLUMNS };

static const char *const ROLE_NAMES[NAME_ROLE_COUNT] = {
    [NAME_CODE] = "code",
    [NAME_OBJECT] = "object",
    [NAME_PER_TARGET] = "per-target",
    [NAME_SOURCE] = "source",
    [NAME_TEXT] = "text",
    [NAME_MODULE] = "module",
    [NAME_PROBE] = "probe",
    [NAME_SKIPPED] = "skipped",
    [NAME_SKIPPED_PATH] = "skipped-path",
    [NAME_ENVIRONMENT] = "environment",
    [NAME_MANIFEST] = "manifest",
    [NAME_IDLE_PROGRAM] = "idle-program",
    [NAME_IDLE_GOAL] = "idle-goal",
    [NAME_RULES] = "rules",
    [NAME_FOREIGN_PACKAGE] = "foreign-package",
    [NAME_PLACE_OPTION] = "place-option",
    [NAME_PLACE_VARIABLE] = "place-variable",
    [NAME_PLACE_ENVIRONMENT] = "place-environment",
};

static Strings role_patterns[NAME_ROLE_COUNT];
// For each role, the last character of each pattern. It rules out most of the names in a large
// tree.
static Buffer role_endings[NAME_ROLE_COUNT];

static void load_build_names(void) {
    Rows rows = embedded_table("data/build-names.tsv", NAMES_COLUMNS);
    FOR_EACH (row, rows)
        for (size_t role = 0; role < NAME_ROLE_COUNT; role++)
            if (text_equal(row->items[NAMES_ROLE], ROLE_NAMES[role]))
                strings_add_all(&role_patterns[role], text_words(row->items[NAMES_PATTERNS], " "));
    for (size_t role = 0; role < NAME_ROLE_COUNT; role++)
        FOR_EACH (pattern, role_patterns[role])
            buffer_add_char(&role_endings[role], (*pattern)[strlen(*pattern) - 1]);
}

Strings name_patterns(NameRole role) {
    static bool loaded;
    arena_load_once(&loaded, load_build_names);
    return role_patterns[role];
}

bool name_is(NameRole role, const char *name) {
    Strings candidates = name_patterns(role);
    if (!*name)
        return false;
    char last = name[strlen(name) - 1];
    for (size_t i = 0; i < candidates.count; i++) {
        char ending = role_endings[role].data[i];
        if ((ending == last || ending == '*') && glob_matches(candidates.items[i], name))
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

const char *folder_above_with(const char *path, const char *name) {
    while (strlen(path_parent(path)) < strlen(path)) {
        path = path_parent(path);
        if (path_exists(path_join(path, name)))
            return path;
    }
    return NULL;
}

const char *assigned_value(Strings words, const char *name) {
    const char *start = text_format("%s=", name);
    const char *value = NULL;
    FOR_EACH (word, words)
        value = text_or(text_after(*word, start), value);
    return value;
}

bool has_word_among(Strings words, const char *list) {
    FOR_EACH (word, words)
        if (text_is_among(*word, list))
            return true;
    return false;
}
