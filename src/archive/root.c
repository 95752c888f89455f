#include "archive/root.h"

#include "archive/disk_file.h"
#include "archive/root_folder.h"
#include "base/arena.h"
#include "os/file.h"

enum { LARGEST_SETTING = 64 << 20 };

static Root *root_create(Scan *scan, const char *name) {
    Root *root = arena_alloc(sizeof *root);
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
    FOR_EACH (folder, folders) {
        if (text_equal(*folder, ""))
            *folder = ".";
    }
    return folders;
}

Root *root_of_host(Scan *scan) {
    Root *root = root_create(scan, NULL);
    root->library_path = host_library_path();
    return root;
}

Root *root_of_folder(Scan *scan, const char *folder) {
    return root_create(scan, folder);
}

Root *root_of_image(Scan *scan, const char *name, Tree *tree) {
    Root *root = root_create(scan, name);
    root->tree = tree;
    return root;
}

const char *root_shown_path(const Root *root, const char *path) {
    if (!root->name)
        return path;
    const char *relative = path + strspn(path, "/");
    if (root->tree)
        return text_format("%s!%s", root->name, relative);
    return path_join(root->name, relative);
}

const char *root_inner_path(const Root *root, const char *shown_path) {
    if (!root->name)
        return shown_path;
    const char *rest = shown_path + strlen(root->name);
    if (rest[0] == '!' || rest[0] == '/')
        rest++;
    return text_format("/%s", rest);
}

const char *root_real_path(const Root *root, const char *path) {
    if (!root->name)
        return path_real(path);
    if (!root->tree)
        return root_folder_resolve(root->name, path);
    const Node *node = tree_find(root->tree, path);
    if (!node)
        return NULL;
    return node_path(node);
}

Strings root_list(const Root *root, const char *folder) {
    Strings names = {0};
    const char *real = root_real_path(root, folder);
    if (real && root->tree) {
        Nodes children = node_children(tree_find(root->tree, real));
        FOR_EACH (child, children)
            VEC_PUSH(names, (*child)->name);
    } else if (real) {
        folder_list(root_shown_path(root, real), &names);
    }
    return names;
}

const char *root_setting(const Root *root, const char *path, size_t *size) {
    if (root->tree) {
        const Node *node = tree_find(root->tree, path);
        if (!node || !node->finding || !node->finding->text)
            return NULL;
        *size = (size_t)node->finding->size;
        return node->finding->text;
    }
    const char *real = root_real_path(root, path);
    Buffer text = {0};
    if (!real || !path_is_file(root_shown_path(root, real)) ||
        !file_read(root_shown_path(root, real), LARGEST_SETTING, &text))
        return NULL;
    *size = text.size;
    return buffer_text(&text);
}

bool root_find_file(Root *root, const char *path, const Origin *origin, RootFile *file) {
    const char *real = root_real_path(root, path);
    if (!real)
        return false;
    *file = (RootFile){.path = real};
    if (root->tree) {
        const Node *node = tree_find(root->tree, real);
        file->finding = node->finding;
        return node->kind == MEMBER_FILE;
    }
    const char *on_disk = root_shown_path(root, real);
    if (!path_is_file(on_disk))
        return false;
    file->finding = disk_file_examine(root->scan, on_disk, origin);
    return true;
}
