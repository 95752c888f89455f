#include "os/typed_path.h"

#include "os/windows/win32.h"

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
