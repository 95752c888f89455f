#include "os/path.h"

#include <inttypes.h>

#include "base/arena.h"
#include "os/env.h"
#include "os/native.h"

// The parts of os/path.h and os/folder.h that are the same on every system.

static bool is_separator(char c) {
    return is_one_of(c, native_path_separators());
}

const char *path_join(const char *folder, const char *name) {
    size_t size = strlen(folder);
    size_t name_size = strlen(name);
    char *path = arena_alloc(size + strlen("/") + name_size + 1);
    memcpy(path, folder, size + 1);
    if (!size || !is_separator(folder[size - 1]))
        path[size++] = '/';
    memcpy(path + size, name, name_size + 1);
    return path;
}

const char *path_name(const char *path) {
    const char *name = path + strlen(path);
    while (name > path && !is_separator(name[-1]))
        name--;
    return name;
}

const char *path_parent(const char *path) {
    size_t size = (size_t)(path_name(path) - path);
    if (size == 0)
        return ".";
    // The separator that ends a root is part of it.
    if (size > native_root_size(path))
        size--;
    return text_slice(path, size);
}

const char *path_with_slashes(const char *path) {
    char *copy = text_copy(path);
    for (char *c = copy; *c; c++)
        if (is_separator(*c))
            *c = '/';
    return copy;
}

bool path_is_absolute(const char *path) {
    return native_root_size(path) > 0;
}

bool path_has_folder(const char *path) {
    return path_name(path) != path;
}

const char *file_identity_key(FileIdentity identity) {
    return text_format("%" PRIx64 ":%" PRIx64, identity.device, identity.number);
}

bool path_exists(const char *path) {
    FileInfo info;
    return path_info(path, &info);
}

bool path_is_entry(const char *path) {
    FileInfo info;
    return path_entry_info(path, &info);
}

bool path_is_file(const char *path) {
    FileInfo info;
    return path_info(path, &info) && info.kind == PATH_FILE;
}

bool path_is_folder(const char *path) {
    FileInfo info;
    return path_info(path, &info) && info.kind == PATH_FOLDER;
}

bool path_same_file(const char *a, const char *b) {
    FileInfo first;
    FileInfo second;
    if (!path_info(a, &first) || !path_info(b, &second))
        return false;
    return first.identity.device == second.identity.device &&
           first.identity.number == second.identity.number;
}

static Strings search_path(const char *name, size_t limit) {
    Strings found = {0};
    Strings folders = env_list("PATH");
    for (size_t i = 0; i < folders.count && found.count < limit; i++) {
        const char *program = native_program_at(path_join(folders.items[i], name));
        if (program)
            VEC_PUSH(found, path_absolute(program));
    }
    return found;
}

Strings path_find_programs(const char *name) {
    return search_path(name, SIZE_MAX);
}

const char *path_find_program(const char *name) {
    if (path_has_folder(name)) {
        const char *program = native_program_at(name);
        if (!program)
            return NULL;
        return path_absolute(program);
    }
    Strings found = search_path(name, 1);
    return found.count ? found.items[0] : NULL;
}

static int compare_entries(const void *a, const void *b) {
    const FolderEntry *first = a;
    const FolderEntry *second = b;
    return text_compare_natural(first->name, second->name);
}

bool folder_entries(const char *path, FolderEntries *entries) {
    if (!native_folder_entries(path, entries))
        return false;
    VEC_SORT(*entries, compare_entries);
    return true;
}

bool folder_list(const char *path, Strings *names) {
    FolderEntries entries = {0};
    if (!folder_entries(path, &entries))
        return false;
    FOR_EACH (entry, entries)
        VEC_PUSH(*names, entry->name);
    return true;
}

Strings folder_find(const char *path, const char *prefix) {
    Strings names = {0};
    Strings paths = {0};
    folder_list(path, &names);
    FOR_EACH (name, names)
        if (text_starts(*name, prefix))
            VEC_PUSH(paths, path_join(path, *name));
    return paths;
}

bool folder_create(const char *path) {
    // A parent that cannot be made shows in the failure to make the folder itself.
    for (size_t size = 1; size < strlen(path); size++)
        if (is_one_of(path[size], native_path_separators()))
            native_folder_create(text_slice(path, size));
    return native_folder_create(path) || os_error().kind == OS_ERROR_EXISTS;
}
