#include "read/scan/loader/root.h"

#include "base/arena.h"
#include "os/file.h"
#include "os/folder.h"
#include "os/path.h"
#include "read/scan/examine.h"

enum { MOST_LINKS_IN_ROOT = 40 };

#define STANDARD_FOLDERS                                                                           \
    "bin boot dev etc home lib lib32 lib64 libx32 media mnt opt proc root run sbin srv sys tmp "   \
    "usr var"

enum { LARGEST_SETTING = 64 << 20 };

static bool folder_has_entry(const char *folder, const char *name) {
    Arena *scratch = arena_mark();
    bool exists = path_is_entry(path_join(folder, name));
    arena_release(scratch);
    return exists;
}

static bool has_only_standard_folders(const char *folder) {
    Strings names = {0};
    folder_list(folder, &names);
    FOR_EACH (name, names)
        if (!text_is_among(*name, STANDARD_FOLDERS))
            return false;
    return true;
}

bool folder_is_called_root(const char *folder) {
    return text_equal(path_name(folder), "rootfs") || text_ends(folder, "/rootfs/") ||
           text_equal(folder, "rootfs/");
}

bool folder_is_surely_root(const char *folder) {
    return folder_is_called_root(folder) || folder_has_entry(folder, "etc/os-release");
}

// A home folder or a project may have a `usr` too.
bool folder_is_likely_root(const char *folder) {
    if (folder_is_surely_root(folder))
        return true;
    return folder_has_entry(folder, "usr") &&
           (folder_has_entry(folder, "etc/passwd") || has_only_standard_folders(folder));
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
    return slash ? text_slice(path, (size_t)(slash - path)) : path;
}

// A path from the top of the root, with links resolved inside it. NULL when nothing is there.
// Goes one name at a time, as the kernel would after chroot.
static const char *root_folder_resolve(const char *folder, const char *path) {
    const char *resolved = "";
    int links_left = MOST_LINKS_IN_ROOT;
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
    return resolved[0] == '\0' ? "/" : resolved;
}

const char *root_folder_locate(const char *path) {
    const char *folder = enclosing_root_folder(path);
    if (!folder)
        return path;
    const char *real = root_folder_resolve(folder, path + strlen(folder));
    return real ? path_join(folder, real + 1) : NULL;
}

static FileSystemRoot *root_create(Scan *scan, const char *name) {
    FileSystemRoot *root = arena_alloc(sizeof *root);
    root->scan = scan;
    root->name = name;
    return root;
}

// The loader also splits at semicolons, and takes an empty entry for the current folder.
static Strings host_library_path(void) {
    Strings folders = {0};
    const char *value = text_or(env_get("LD_LIBRARY_PATH"), "");
    if (value[0] == '\0')
        return folders;
    Strings entries = text_fields(value, env_list_separator()[0]);
    FOR_EACH (entry, entries)
        strings_add_all(&folders, text_fields(*entry, ';'));
    FOR_EACH (folder, folders)
        if (text_equal(*folder, ""))
            *folder = ".";
    return folders;
}

FileSystemRoot *root_of_host(Scan *scan) {
    FileSystemRoot *root = root_create(scan, NULL);
    root->library_path = host_library_path();
    return root;
}

FileSystemRoot *root_of_folder(Scan *scan, const char *folder) {
    FileSystemRoot *root = root_create(scan, folder);
    root->top = location_on_disk(folder);
    return root;
}

FileSystemRoot *root_of_image(Scan *scan, Location image, ImageTree *tree) {
    FileSystemRoot *root = root_create(scan, image.text);
    root->top = image;
    root->tree = tree;
    return root;
}

Location root_location(const FileSystemRoot *root, const char *path) {
    if (!root->name)
        return location_on_disk(path);
    const char *relative = path + strspn(path, "/");
    if (root->tree)
        return location_in_archive(root->top, relative);
    return location_on_disk(path_join(root->top.path, relative));
}

const char *root_inner_path(const FileSystemRoot *root, Location location) {
    if (!root->name)
        return location.path;
    if (root->tree)
        return text_format("/%s", location.path);
    return text_format("/%s", text_or(location_below(location, root->top), location.path));
}

const char *root_real_path(const FileSystemRoot *root, const char *path) {
    if (!root->name)
        return path_real(path);
    if (!root->tree)
        return root_folder_resolve(root->name, path);
    const ImageNode *node = tree_find(root->tree, path);
    return node ? node_path(node) : NULL;
}

Strings root_list(const FileSystemRoot *root, const char *folder) {
    Strings names = {0};
    const char *real = root_real_path(root, folder);
    if (real && root->tree) {
        ImageNodes children = node_children(tree_find(root->tree, real));
        FOR_EACH (child, children)
            VEC_PUSH(names, (*child)->name);
    } else if (real) {
        folder_list(root_location(root, real).path, &names);
    }
    return names;
}

const char *root_setting(const FileSystemRoot *root, const char *path, size_t *size) {
    if (root->tree) {
        const ImageNode *node = tree_find(root->tree, path);
        if (!node || !node->examined || !node->examined->text)
            return NULL;
        *size = (size_t)node->examined->size;
        return node->examined->text;
    }
    const char *real = root_real_path(root, path);
    Buffer text = {0};
    if (!real || !path_is_file(root_location(root, real).path) ||
        !file_read(root_location(root, real).path, LARGEST_SETTING, &text))
        return NULL;
    *size = text.size;
    return buffer_text(&text);
}

bool root_find_file(FileSystemRoot *root, const char *path, const ScanOrigin *origin,
                    RootFile *file) {
    const char *real = root_real_path(root, path);
    if (!real)
        return false;
    *file = (RootFile){.path = real};
    if (root->tree) {
        const ImageNode *node = tree_find(root->tree, real);
        file->examined = node->examined;
        return node->kind == MEMBER_FILE;
    }
    const char *on_disk = root_location(root, real).path;
    if (!path_is_file(on_disk))
        return false;
    file->examined = disk_file_examine(root->scan, on_disk, origin);
    return true;
}
