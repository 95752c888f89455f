#include "archive/root_signs.h"

#include "base/arena.h"
#include "os/folder.h"
#include "os/path.h"

#define STANDARD_FOLDERS                                                                           \
    "bin boot dev etc home lib lib32 lib64 libx32 media mnt opt proc root run sbin srv sys tmp "   \
    "usr var"

static bool has_entry(const char *folder, const char *name) {
    Arena *scratch = arena_mark();
    bool exists = path_is_entry(path_join(folder, name));
    arena_release(scratch);
    return exists;
}

static bool has_only_standard_folders(const char *folder) {
    Strings names = {0};
    folder_list(folder, &names);
    FOR_EACH (name, names) {
        if (!text_is_among(*name, STANDARD_FOLDERS))
            return false;
    }
    return true;
}

bool folder_is_called_root(const char *folder) {
    return text_equal(path_name(folder), "rootfs") || text_ends(folder, "/rootfs/") ||
           text_equal(folder, "rootfs/");
}

bool folder_is_surely_root(const char *folder) {
    return folder_is_called_root(folder) || has_entry(folder, "etc/os-release");
}

// A home folder or a project may have a `usr` too.
bool folder_is_likely_root(const char *folder) {
    if (folder_is_surely_root(folder))
        return true;
    return has_entry(folder, "usr") &&
           (has_entry(folder, "etc/passwd") || has_only_standard_folders(folder));
}

bool folder_is_host_root(const char *folder) {
    return path_same_file(folder, "/");
}

const char *enclosing_root_folder(const char *path) {
    for (const char *slash = strchr(path, '/'); slash; slash = strchr(slash + 1, '/')) {
        const char *folder = text_slice(path, (size_t)(slash - path));
        bool leads_inside = !text_is_made_of(slash, "/.") && !strstr(slash, "/../");
        if (folder[0] != '\0' && leads_inside && folder_is_surely_root(folder) &&
            !folder_is_host_root(folder))
            return folder;
    }
    return NULL;
}
