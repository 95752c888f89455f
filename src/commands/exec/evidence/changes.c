#include "commands/exec/evidence/changes.h"

#include "os/file.h"
#include "read/compiles/build_names.h"

enum { MOST_ENTRIES = 2000000, LARGEST_MANIFEST = 64 << 20, NS_PER_SECOND = 1000000000 };

// Some file systems, such as Lustre, keep whole seconds only.
static bool is_fresh(const Changes *changes, const FileInfo *info) {
    if (info->changed_ns % NS_PER_SECOND == 0)
        return info->changed_ns / NS_PER_SECOND >= changes->since / NS_PER_SECOND;
    return info->changed_ns >= changes->since;
}

bool changes_include(const Changes *changes, const char *path) {
    FileInfo info;
    return path_info(path, &info) && is_fresh(changes, &info);
}

static bool has_name_of_code(const char *name) {
    return !strchr(name, '.') || name_is(NAME_CODE, name);
}

bool may_hold_code(const char *path) {
    return path_is_file(path) && (has_name_of_code(path_name(path)) || path_is_program(path));
}

static bool is_first_visit(Changes *changes, const FileInfo *info) {
    const char *key = file_identity_key(info->identity);
    if (map_get(&changes->visited, key))
        return false;
    map_set(&changes->visited, key, changes);
    return true;
}

// An install counts the files that it found up to date as well.
static void add_manifest(Changes *changes, const char *path) {
    Buffer text = {0};
    file_read(path, LARGEST_MANIFEST, &text);
    Strings lines = text_words(buffer_text(&text), "\r\n");
    const char *staging = text_or(env_get("DESTDIR"), "");
    FOR_EACH (line, lines) {
        const char *installed = text_format("%s%s", staging, *line);
        if (!path_exists(installed))
            installed = *line;
        if (path_is_absolute(*line) && may_hold_code(installed))
            VEC_PUSH(changes->fresh, installed);
    }
}

// Notes the files that tell about a build without being its output.
static void look_for_records(Changes *changes, const char *folder, const char *name) {
    if (name_is(NAME_SOURCE, name)) {
        map_set(&changes->source_stems, path_stem(name), changes);
    } else if (name_is(NAME_FINDCUDA_SCRIPT, name)) {
        VEC_PUSH(changes->findcuda_scripts, path_join(folder, name));
    } else if (name_is(NAME_MANIFEST, name)) {
        if (changes_include(changes, path_join(folder, name)))
            add_manifest(changes, path_join(folder, name));
    } else if (text_equal(name, "compile_commands.json")) {
        if (changes_include(changes, path_join(folder, name)))
            strings_add_unique(&changes->configured, folder);
    } else if (text_equal(name, "cmake.check_cache")) {
        // CMake writes this one on every run, and the others only when they differ.
        if (changes_include(changes, path_join(folder, name)))
            strings_add_unique(&changes->configured, path_parent(folder));
    }
}

static void look_at_file(Changes *changes, const char *path) {
    FileInfo info;
    if (!path_info(path, &info) || info.kind != PATH_FILE || !info.size)
        return;
    bool is_named_as_code = has_name_of_code(path_name(path));
    if (!is_fresh(changes, &info)) {
        if (is_named_as_code)
            VEC_PUSH(changes->old, path);
    } else if (!name_is(NAME_PROBE, path_name(path))) {
        if (is_named_as_code || path_is_program(path))
            VEC_PUSH(changes->fresh, path);
    }
}

static bool has_entry(FolderEntries entries, NameRole role) {
    FOR_EACH (entry, entries)
        if (name_is(role, entry->name))
            return true;
    return false;
}

// The names at the top of a folder that belong to the Python packages installed in it.
static Map names_of_packages(const char *folder, FolderEntries entries) {
    Map names = {0};
    FOR_EACH (entry, entries) {
        if (!text_ends(entry->name, ".dist-info"))
            continue;
        Buffer record = {0};
        file_read(path_join(path_join(folder, entry->name), "RECORD"), LARGEST_MANIFEST, &record);
        Strings lines = text_words(buffer_text(&record), "\n");
        FOR_EACH (line, lines)
            map_set(&names, text_until(*line, "/,"), entry);
    }
    return names;
}

static bool is_worth_entering(const char *path, const char *name) {
    return !name_is(NAME_SKIPPED, name) && !name_is(NAME_PROBE, name) &&
           !name_is(NAME_SKIPPED_PATH, path);
}

// A new file renews the date of its folder. So in a folder with an old date only a file that was
// written over can be fresh, and it is enough to ask about those that are named as code.
static void look_at_entries(Changes *changes, const char *folder, FolderEntries entries,
                            Strings *queue) {
    bool has_new_entries = changes_include(changes, folder);
    Map packaged = names_of_packages(folder, entries);
    if (packaged.count)
        VEC_PUSH(changes->sites, folder);
    FOR_EACH (entry, entries) {
        if (map_get(&packaged, entry->name))
            continue;
        if (entry->kind == PATH_FOLDER) {
            const char *path = path_join(folder, entry->name);
            if (is_worth_entering(path, entry->name))
                VEC_PUSH(*queue, path);
        } else if (entry->kind == PATH_FILE) {
            look_for_records(changes, folder, entry->name);
            if (has_new_entries || has_name_of_code(entry->name))
                look_at_file(changes, path_join(folder, entry->name));
        }
    }
}

// The nearer folders come first, so that a tree which is too large loses its deepest ones.
static void look_at_tree(Changes *changes, const char *top) {
    Strings queue = {0};
    VEC_PUSH(queue, top);
    size_t seen = 0;
    for (size_t next = 0; next < queue.count; next++) {
        const char *folder = queue.items[next];
        FileInfo info;
        if (!path_info(folder, &info) || !is_first_visit(changes, &info))
            continue;
        if (name_is(NAME_SITE, path_name(folder))) {
            VEC_PUSH(changes->sites, folder);
            continue;
        }
        FolderEntries entries = {0};
        folder_entries(folder, &entries);
        if (has_entry(entries, NAME_ENVIRONMENT)) {
            VEC_PUSH(changes->environments, folder);
            // It is entered only if the command names it, as the prefix of an install.
            if (next > 0)
                continue;
        }
        look_at_entries(changes, folder, entries, &queue);
        seen += entries.count;
        if (seen > MOST_ENTRIES) {
            changes->cut_short = top;
            return;
        }
    }
}

void changes_look_at(Changes *changes, const char *path) {
    if (path_is_folder(path))
        look_at_tree(changes, path);
    else
        look_at_file(changes, path);
}
