#include "os/folder.h"

#include "os/native.h"

// The part of os/folder.h that is the same on every system.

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
