#include "commands/exec/evidence/changes.h"

#include "core/probe/python_sites.h"
#include "os/file.h"
#include "read/compiles/build_names.h"
#include "read/packages/wheel_record.h"

enum { MOST_ENTRIES_LOOKED_AT = 2000000, LARGEST_INSTALL_LIST = 64 << 20 };
enum { FILE_DATE_NS_PER_SECOND = 1000000000, MOST_SOURCE_FOLDERS = 5000 };
// No file with GPU code is as small as this.
enum { SMALLEST_CODE_FILE = 32 };

typedef struct {
    const char *path;
    bool was_moved_in; // itself, or with a folder above it
} WaitingFolder;

typedef struct {
    Changes *changes;
    FilesWanted wanted;
    VEC(WaitingFolder) queue;
} ChangeSearch;

// Some file systems, such as Lustre, keep whole seconds only.
static bool is_date_in_run(const Changes *changes, int64_t date) {
    if (date % FILE_DATE_NS_PER_SECOND == 0)
        return date / FILE_DATE_NS_PER_SECOND >= changes->since / FILE_DATE_NS_PER_SECOND;
    return date >= changes->since;
}

// A program can give a file's contents any date, but not its last change of any kind.
static bool has_new_contents(const Changes *changes, const FileInfo *info) {
    return is_date_in_run(changes, info->changed_ns) && is_date_in_run(changes, info->modified_ns);
}

bool changes_include(const Changes *changes, const char *path) {
    FileInfo info;
    return path_info(path, &info) && is_date_in_run(changes, info.changed_ns);
}

bool is_first_visit(Map *visited, const char *path) {
    FileInfo info;
    if (!path_info(path, &info) || map_get(visited, file_identity_key(info.identity)))
        return false;
    map_set(visited, file_identity_key(info.identity), visited);
    return true;
}

static Buffer read_install_list(const char *path) {
    Buffer text = {0};
    file_read(path, LARGEST_INSTALL_LIST, &text);
    return text;
}

// An install counts the files that it found up to date as well.
static void add_installed_files(Changes *changes, const char *manifest) {
    Buffer text = read_install_list(manifest);
    Strings lines = text_words(buffer_text(&text), "\r\n");
    const char *staging = text_or(env_get("DESTDIR"), "");
    FOR_EACH (line, lines) {
        const char *installed = text_format("%s%s", staging, *line);
        if (!path_exists(installed))
            installed = *line;
        if (path_is_absolute(*line) && !name_is(NAME_TEXT, *line) && path_is_file(installed))
            VEC_PUSH(changes->written, installed);
    }
}

// Notes the files that tell about a build without being its output.
static void look_for_build_records(Changes *changes, const char *folder, const char *name) {
    // CMake writes this one on every run, and the database only when it differs.
    bool is_cmake_stamp = text_equal(name, "cmake.check_cache");
    bool is_database = text_equal(name, "compile_commands.json");
    bool is_manifest = name_is(NAME_MANIFEST, name);
    if (!is_cmake_stamp && !is_database && !is_manifest)
        return;
    FileInfo info;
    if (!path_info(path_join(folder, name), &info) || !has_new_contents(changes, &info))
        return;
    if (is_manifest)
        add_installed_files(changes, path_join(folder, name));
    else
        strings_add_unique(&changes->configured, is_database ? folder : path_parent(folder));
}

static bool may_be_old_code(const char *path) {
    const char *name = path_name(path);
    return !strchr(name, '.') || name_is(NAME_CODE, name) || path_is_program(path);
}

// A file that changed in a folder without new entries has only had its owner or its mode changed.
static void sort_file(const ChangeSearch *search, const char *path, bool folder_has_new_entries,
                      bool was_moved_in) {
    Changes *changes = search->changes;
    FileInfo info;
    if (!path_info(path, &info) || info.kind != PATH_FILE || info.size < SMALLEST_CODE_FILE ||
        name_is(NAME_PROBE, path_name(path)))
        return;
    if (has_new_contents(changes, &info))
        VEC_PUSH(changes->written, path);
    else if (was_moved_in || (folder_has_new_entries && is_date_in_run(changes, info.changed_ns)))
        VEC_PUSH(changes->placed, path);
    else if (search->wanted == OLD_FILES_TOO && may_be_old_code(path))
        VEC_PUSH(changes->old, path);
}

static bool is_python_environment(FolderEntries entries) {
    FOR_EACH (entry, entries)
        if (name_is(NAME_ENVIRONMENT, entry->name))
            return true;
    return false;
}

// The names at the top of a folder that belong to the Python packages installed in it.
static Map names_of_installed_packages(const char *folder, FolderEntries entries) {
    Map names = {0};
    FOR_EACH (entry, entries) {
        if (!text_ends(entry->name, ".dist-info"))
            continue;
        Buffer record = read_install_list(path_join(path_join(folder, entry->name), "RECORD"));
        Strings paths = wheel_record_paths(buffer_text(&record));
        FOR_EACH (path, paths)
            map_set(&names, text_until(*path, "/"), entry);
    }
    return names;
}

static bool is_worth_entering(const char *path) {
    const char *name = path_name(path);
    return !name_is(NAME_SKIPPED, name) && !name_is(NAME_PROBE, name) &&
           !name_is(NAME_SKIPPED_PATH, path);
}

// Renaming a folder changes the folder itself and its new parent, but none of the files in it.
static bool was_folder_moved(const Changes *changes, const char *path) {
    FileInfo info;
    return path_info(path, &info) && is_date_in_run(changes, info.changed_ns) &&
           !has_new_contents(changes, &info);
}

static void sort_entries(ChangeSearch *search, WaitingFolder folder, const FileInfo *info,
                         FolderEntries entries) {
    Changes *changes = search->changes;
    bool has_new_entries = has_new_contents(changes, info);
    Map packaged = names_of_installed_packages(folder.path, entries);
    if (packaged.count)
        VEC_PUSH(changes->sites, folder.path);
    FOR_EACH (entry, entries) {
        if (map_get(&packaged, entry->name))
            continue;
        if (entry->kind == PATH_FOLDER) {
            const char *path = path_join(folder.path, entry->name);
            bool was_moved_in =
                folder.was_moved_in || (has_new_entries && was_folder_moved(changes, path));
            if (is_worth_entering(path))
                VEC_PUSH(search->queue, (WaitingFolder){path, was_moved_in});
        } else if (entry->kind == PATH_FILE) {
            look_for_build_records(changes, folder.path, entry->name);
            if (!name_is(NAME_TEXT, entry->name))
                sort_file(search, path_join(folder.path, entry->name), has_new_entries,
                          folder.was_moved_in);
        }
    }
}

// The nearer folders come first, so that a tree which is too large loses its deepest ones.
static void sort_tree(ChangeSearch *search, const char *top) {
    Changes *changes = search->changes;
    VEC_PUSH(search->queue, (WaitingFolder){top});
    size_t seen = 0;
    for (size_t next = 0; next < search->queue.count; next++) {
        WaitingFolder folder = search->queue.items[next];
        FileInfo info;
        if (!path_info(folder.path, &info) || !is_first_visit(&changes->visited, folder.path))
            continue;
        if (python_is_site(folder.path)) {
            VEC_PUSH(changes->sites, folder.path);
            continue;
        }
        FolderEntries entries = {0};
        folder_entries(folder.path, &entries);
        // An environment is entered only if the command names it, as the prefix of an install.
        if (next > 0 && is_python_environment(entries))
            continue;
        sort_entries(search, folder, &info, entries);
        seen += entries.count;
        if (seen > MOST_ENTRIES_LOOKED_AT) {
            changes->cut_short = top;
            return;
        }
    }
}

void changes_look_at(Changes *changes, const char *path, FilesWanted wanted) {
    ChangeSearch search = {changes, wanted};
    FileInfo parent;
    if (path_is_folder(path))
        sort_tree(&search, path);
    else if (path_info(path_parent(path), &parent))
        sort_file(&search, path, has_new_contents(changes, &parent), false);
}

bool folder_has_cuda_source(const char *folder) {
    Strings queue = {0};
    VEC_PUSH(queue, folder);
    for (size_t next = 0; next < queue.count && next < MOST_SOURCE_FOLDERS; next++) {
        FolderEntries entries = {0};
        folder_entries(queue.items[next], &entries);
        if (is_python_environment(entries))
            continue;
        FOR_EACH (entry, entries) {
            const char *path = path_join(queue.items[next], entry->name);
            if (entry->kind != PATH_FOLDER && name_is(NAME_SOURCE, entry->name))
                return true;
            if (entry->kind == PATH_FOLDER && is_worth_entering(path) && !python_is_site(path))
                VEC_PUSH(queue, path);
        }
    }
    return false;
}
