#include "read/scan/loader/root.h"

#include "base/arena.h"
#include "base/glob.h"
#include "os/bytes.h"
#include "os/path.h"

#define CACHE_MAGIC "glibc-ld.so.cache1.1"
#define DEFAULT_FOLDERS                                                                            \
    "/lib/x86_64-linux-gnu /usr/lib/x86_64-linux-gnu /lib/aarch64-linux-gnu "                      \
    "/usr/lib/aarch64-linux-gnu /lib64 /usr/lib64 /lib /usr/lib"

enum { CACHE_COUNT = 20, CACHE_HEADER_SIZE = 48 };
enum { CACHE_ENTRY_NAME = 4, CACHE_ENTRY_PATH = 8, CACHE_ENTRY_SIZE = 24 };
enum { MOST_CONFIGURATIONS = 256 };

struct LoaderSettings {
    Map cache; // from a name to the Strings of its paths
    Strings folders;
};

bool loader_is_setting(const char *path) {
    return strstr(path, "etc/ld.so.c") != NULL;
}

static void add_to_loader_cache(Map *cache, const char *name, const char *path) {
    Strings *paths = map_get(cache, name);
    if (!paths) {
        paths = arena_alloc(sizeof *paths);
        map_set(cache, name, paths);
    }
    VEC_PUSH(*paths, path);
}

// Before glibc 2.32, a table in an older format stands first. Offsets count from the magic.
static void read_loader_cache(const FileSystemRoot *root, Map *cache) {
    size_t file_size = 0;
    const char *file = root_setting(root, "/etc/ld.so.cache", &file_size);
    if (!file)
        return;
    const char *table = bytes_find(file, file_size, CACHE_MAGIC, strlen(CACHE_MAGIC));
    if (!table)
        return;
    size_t size = file_size - (size_t)(table - file);
    if (size < CACHE_HEADER_SIZE)
        return;
    const unsigned char *bytes = (const unsigned char *)table;
    size_t room = (size - CACHE_HEADER_SIZE) / CACHE_ENTRY_SIZE;
    size_t count = size_min(read_u32(bytes + CACHE_COUNT), room);
    for (size_t i = 0; i < count; i++) {
        const unsigned char *entry = bytes + CACHE_HEADER_SIZE + i * CACHE_ENTRY_SIZE;
        uint32_t name = read_u32(entry + CACHE_ENTRY_NAME);
        uint32_t path = read_u32(entry + CACHE_ENTRY_PATH);
        if (name < size && path < size)
            add_to_loader_cache(cache, table + name, table + path);
    }
}

// The pattern may have wildcards in its last name.
static void add_included_files(const FileSystemRoot *root, const char *pattern, Strings *files) {
    if (pattern[0] != '/')
        pattern = path_join("/etc", pattern);
    const char *name = path_name(pattern);

    const char *folder = path_parent(pattern);

    Strings names = root_list(root, folder);
    FOR_EACH (each, names)
        if (files->count < MOST_CONFIGURATIONS && glob_matches(name, *each))
            strings_add_unique(files, path_join(folder, *each));
}

static void read_loader_configuration(const FileSystemRoot *root, Strings *folders) {
    Strings files = {0};
    VEC_PUSH(files, "/etc/ld.so.conf");
    for (size_t i = 0; i < files.count && i < MOST_CONFIGURATIONS; i++) {
        size_t size = 0;
        Strings lines = text_words(text_or(root_setting(root, files.items[i], &size), ""), "\n");
        FOR_EACH (line, lines) {
            const char *setting = text_trim(text_until(*line, "#"));
            const char *pattern = text_after(setting, "include");
            if (pattern && files.count < MOST_CONFIGURATIONS)
                add_included_files(root, text_trim(pattern), &files);
            else if (setting[0] == '/' && folders->count < MOST_CONFIGURATIONS)
                VEC_PUSH(*folders, setting);
        }
    }
}

void loader_read_settings(FileSystemRoot *root) {
    if (root->settings)
        return;
    root->settings = arena_alloc(sizeof *root->settings);
    read_loader_cache(root, &root->settings->cache);
    // NVIDIA's container runtime makes the cache again as a container starts, from these folders.
    if (root->name)
        read_loader_configuration(root, &root->settings->folders);
    strings_add_all(&root->settings->folders, text_words(DEFAULT_FOLDERS, " "));
}

Strings loader_system_paths(FileSystemRoot *root, const char *name) {
    Strings paths = {0};
    const Strings *cached = map_get(&root->settings->cache, name);
    if (cached)
        strings_add_all(&paths, *cached);
    FOR_EACH (folder, root->settings->folders)
        VEC_PUSH(paths, path_join(*folder, name));
    return paths;
}
