#include <errno.h>

#include "base/arena.h"
#include "os/native.h"
#include "os/path.h"
#include "os/windows/win32.h"

// In the order in which cmd tries them.
static const char *const PROGRAM_ENDINGS[] = {".com", ".exe", ".bat", ".cmd"};

const char *native_path_separators(void) {
    return "/\\";
}

size_t native_root_size(const char *path) {
    if (is_one_of(path[0], native_path_separators()))
        return 1;
    if (is_letter(path[0]) && path[1] == ':' && is_one_of(path[2], native_path_separators()))
        return strlen("C:/");
    return 0;
}

const char *path_for_narrow_library(const char *path) {
    bool is_ascii = wcslen(wide_text(path)) == strlen(path);
    if (is_ascii)
        return path;
    const wchar_t *wide = wide_path(path);
    DWORD count = GetShortPathNameW(wide, NULL, 0);
    wchar_t *shorter = arena_array((size_t)count + 1, sizeof *shorter);
    if (count == 0 || GetShortPathNameW(wide, shorter, count) == 0)
        return path;
    return narrow_path(shorter);
}

const char *path_absolute(const char *path) {
    const wchar_t *wide = wide_text(path);
    DWORD count = GetFullPathNameW(wide, 0, NULL, NULL);
    wchar_t *full = arena_array((size_t)count + 1, sizeof *full);
    if (count == 0 || GetFullPathNameW(wide, count, full, NULL) == 0)
        return path;
    return narrow_path(full);
}

const char *path_real(const char *path) {
    File *file = file_open_with(path, FILE_READ_ATTRIBUTES, OPEN_EXISTING, 0);
    if (!file)
        return NULL;
    DWORD count = GetFinalPathNameByHandleW(file->handle, NULL, 0, 0);
    wchar_t *real = arena_array((size_t)count + 1, sizeof *real);
    bool is_known = count > 0 && GetFinalPathNameByHandleW(file->handle, real, count + 1, 0) > 0;
    file_close(file);
    // Some drivers of RAM disks and network folders cannot name a file.
    return is_known ? narrow_path(real) : path_absolute(path);
}

static bool describe(const char *path, DWORD flags, FileInfo *info) {
    File *file = file_open_with(path, FILE_READ_ATTRIBUTES, OPEN_EXISTING, flags);
    bool ok = file && file_info(file, info);
    file_close(file);
    return ok;
}

bool path_info(const char *path, FileInfo *info) {
    return describe(path, 0, info);
}

bool path_entry_info(const char *path, FileInfo *info) {
    return describe(path, FILE_FLAG_OPEN_REPARSE_POINT, info);
}

// The attributes are asked for, since the aliases of the Store's programs cannot be opened.
bool path_is_program(const char *path) {
    for (size_t i = 0; i < COUNT_OF(PROGRAM_ENDINGS); i++) {
        if (!text_ends_nocase(path, PROGRAM_ENDINGS[i]))
            continue;
        DWORD attributes = GetFileAttributesW(wide_path(path));
        return attributes != INVALID_FILE_ATTRIBUTES && !(attributes & FILE_ATTRIBUTE_DIRECTORY);
    }
    return false;
}

const char *program_file_name(const char *name) {
    return text_format("%s.exe", name);
}

const char *native_program_at(const char *path) {
    // A folder may stand in quotes in PATH, and no name holds one.
    path = strings_join(text_words(path, "\""), "");
    if (path_is_program(path))
        return path;
    for (size_t i = 0; i < COUNT_OF(PROGRAM_ENDINGS); i++) {
        const char *longer = text_format("%s%s", path, PROGRAM_ENDINGS[i]);
        if (path_is_program(longer))
            return longer;
    }
    return NULL;
}

// This gives where the link leads in the end, which serves every caller as well as its text.
const char *link_read(const char *path) {
    FileInfo info;
    if (!path_entry_info(path, &info))
        return NULL;
    if (info.kind != PATH_LINK) {
        errno = EINVAL;
        return NULL;
    }
    return path_real(path);
}

// Only an administrator, or a user in Developer Mode, may do this.
bool link_create(const char *target, const char *path) {
    DWORD flags = SYMBOLIC_LINK_FLAG_ALLOW_UNPRIVILEGED_CREATE;
    if (path_is_folder(target))
        flags |= SYMBOLIC_LINK_FLAG_DIRECTORY;
    if (!CreateSymbolicLinkW(wide_path(path), wide_text(with_backslashes(target)), flags))
        return fail_with_last_error();
    return true;
}

bool path_remove(const char *path) {
    const wchar_t *wide = wide_path(path);
    DWORD attributes = GetFileAttributesW(wide);
    if (attributes != INVALID_FILE_ATTRIBUTES && (attributes & FILE_ATTRIBUTE_DIRECTORY))
        return RemoveDirectoryW(wide) || fail_with_last_error();
    return DeleteFileW(wide) || fail_with_last_error();
}

bool path_set_date(const char *path, int64_t seconds) {
    File *file = file_open_with(path, FILE_WRITE_ATTRIBUTES, OPEN_EXISTING, 0);
    if (!file)
        return false;
    ULARGE_INTEGER ticks = {.QuadPart = (ULONGLONG)ticks_from_seconds(seconds)};
    FILETIME date = {ticks.LowPart, ticks.HighPart};
    bool ok = SetFileTime(file->handle, NULL, &date, &date) || fail_with_last_error();
    file_close(file);
    return ok;
}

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
