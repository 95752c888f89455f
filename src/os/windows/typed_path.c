#include "os/typed_path.h"

#include "os/windows/win32.h"

#define WILDCARDS "*?"

// For "..", a drive or a wildcard, the search gives another name, which is not taken.
static const char *name_on_disk(const char *start, const char *name) {
    WIN32_FIND_DATAW found;
    HANDLE search = FindFirstFileW(wide_path(text_format("%s%s", start, name)), &found);
    if (search == INVALID_HANDLE_VALUE)
        return name;
    FindClose(search);
    if (CompareStringOrdinal(found.cFileName, -1, wide_text(name), -1, TRUE) != CSTR_EQUAL)
        return name;
    return narrow_text(found.cFileName);
}

const char *path_from_typed(const char *typed) {
    const char *rest = path_with_slashes(typed);
    Buffer path = {0};
    while (*rest) {
        size_t slashes = strspn(rest, "/");
        buffer_add_bytes(&path, rest, slashes);
        const char *name = text_until(rest + slashes, "/");
        buffer_add(&path, name_on_disk(buffer_text(&path), name));
        rest += slashes + strlen(name);
    }
    return buffer_text(&path);
}

// `start` is empty, or a folder with its last slash.
static Strings names_that_fit(const char *start, const char *pattern) {
    Strings names = {0};
    WIN32_FIND_DATAW found;
    HANDLE search = FindFirstFileW(wide_path(text_format("%s%s", start, pattern)), &found);
    if (search == INVALID_HANDLE_VALUE)
        return names;
    do {
        const char *name = narrow_text(found.cFileName);
        if (!text_equal(name, ".") && !text_equal(name, "..") && !strpbrk(name, WILDCARDS))
            VEC_PUSH(names, name);
    } while (FindNextFileW(search, &found));
    FindClose(search);
    strings_sort_unique(&names);
    return names;
}

// Adds a path for each name that fits the first pattern in this one.
static void expand_first_pattern(Strings *paths, const char *path) {
    const char *pattern = strpbrk(path, WILDCARDS);
    while (pattern > path && pattern[-1] != '/')
        pattern--;
    const char *start = text_slice(path, (size_t)(pattern - path));
    const char *rest = pattern + strcspn(pattern, "/");
    Strings names = names_that_fit(start, text_until(pattern, "/"));
    FOR_EACH (name, names)
        VEC_PUSH(*paths, text_format("%s%s%s", start, *name, rest));
}

Strings paths_from_typed(const char *typed) {
    Strings candidates = {0};
    VEC_PUSH(candidates, path_with_slashes(typed));
    Strings paths = {0};
    for (size_t i = 0; i < candidates.count; i++) {
        const char *path = candidates.items[i];
        if (strpbrk(path, WILDCARDS))
            expand_first_pattern(&candidates, path);
        else if (path_exists(path))
            VEC_PUSH(paths, path_from_typed(path));
    }
    if (paths.count == 0)
        VEC_PUSH(paths, path_from_typed(typed));
    return paths;
}
