#include "archive/root_folder.h"

#include "base/arena.h"
#include "os/folder.h"
#include "os/path.h"

enum { MOST_LINKS = 40 };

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

static const char *without_last_name(const char *path) {
    const char *slash = strrchr(path, '/');
    if (!slash)
        return path;
    return text_slice(path, (size_t)(slash - path));
}

// Goes one name at a time, as the kernel would after chroot.
const char *root_folder_resolve(const char *folder, const char *path) {
    const char *resolved = "";
    int links_left = MOST_LINKS;
    while (path[0] != '\0') {
        const char *name = text_until(path, "/");
        path += strlen(name);
        path += strspn(path, "/");
        if (text_equal(name, ".."))
            resolved = without_last_name(resolved);
        if (name[0] == '\0' || text_is_among(name, ". .."))
            continue;
        const char *next = text_format("%s/%s", resolved, name);
        FileInfo info;
        if (!path_entry_info(path_join(folder, next + 1), &info))
            return NULL;
        if (info.kind != PATH_LINK) {
            resolved = next;
            continue;
        }
        const char *target = link_read(path_join(folder, next + 1));
        if (!target || links_left-- == 0)
            return NULL;
        if (target[0] == '/')
            resolved = "";
        path = text_format("%s/%s", target, path);
    }
    if (resolved[0] == '\0')
        return "/";
    return resolved;
}

const char *root_folder_locate(const char *path) {
    const char *folder = enclosing_root_folder(path);
    if (!folder)
        return path;
    const char *real = root_folder_resolve(folder, path + strlen(folder));
    if (!real)
        return NULL;
    return path_join(folder, real + 1);
}
