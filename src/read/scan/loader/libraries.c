#include "read/scan/loader/libraries.h"

#include "base/arena.h"
#include "base/embedded.h"
#include "core/probe/python_sites.h"
#include "os/env.h"
#include "read/scan/loader/root.h"
#include "read/scan/results.h"

enum { SONAME_COLUMN_START, SONAME_COLUMN_ROLE, SONAME_COLUMNS };

static Rows soname_rows;

static void load_soname_rows(void) {
    soname_rows = embedded_table("data/cuda-sonames.tsv", SONAME_COLUMNS);
}

static SonameRole soname_role_named(const char *word) {
    if (text_equal(word, "cuda"))
        return SONAME_CUDA;
    if (text_equal(word, "driver"))
        return SONAME_DRIVER;
    return SONAME_RUNTIME;
}

SonameRole soname_role(const char *name) {
    static bool loaded;
    arena_load_once(&loaded, load_soname_rows);
    FOR_EACH (row, soname_rows)
        if (text_starts_nocase(name, row->items[SONAME_COLUMN_START]))
            return soname_role_named(row->items[SONAME_COLUMN_ROLE]);
    return SONAME_OTHER;
}

bool soname_is_followed(const char *name) {
    SonameRole role = soname_role(name);
    return role == SONAME_OTHER || role == SONAME_CUDA;
}

// A program or a library in the process that is being imagined.
typedef struct LoadedObject {
    Location location;
    const char *folder; // its $ORIGIN
    const Linkage *linkage;
    const struct LoadedObject *loader; // what needed it; NULL for the first
} LoadedObject;

typedef struct {
    Scan *scan;
    Arena *results; // the scan's; the process itself lives in a shorter-lived one
    const LinkedFile *first;
    VEC(const LoadedObject *) loaded;
    Map names; // that have been loaded, or looked for in vain
} ImaginedProcess;

typedef struct {
    bool exists;
    RootFile file;
} LibraryCandidate;

// Windows does not tell the letter cases apart.
static const char *library_name_key(const Linkage *linkage, const char *name) {
    return linkage->is_pe ? text_lower(name) : name;
}

void libraries_add(Scan *scan, const Linkage *linkage, Location location,
                   const ScanOrigin *origin) {
    FileSystemRoot *root = origin->root;
    if (scan->skips_libraries || !root)
        return;
    const char *inner_path = root_inner_path(root, location);
    VEC_PUSH(scan->state->unresolved, (LinkedFile){root, inner_path, origin->operand, linkage});
    if (linkage->is_program)
        return;
    map_set(&root->libraries_at_hand, library_name_key(linkage, path_name(inner_path)), root);
    if (linkage->soname)
        map_set(&root->libraries_at_hand, library_name_key(linkage, linkage->soname), root);
}

static ScanOrigin origin_of_library(const ImaginedProcess *process, const LoadedObject *loader) {
    return (ScanOrigin){
        .how = FOUND_NEEDED,
        .operand = process->first->operand,
        .container = process->first->root->name,
        .needed_by = loader->location,
        .root = process->first->root,
    };
}

static const LibraryCandidate *look_at_candidate(const ImaginedProcess *process, const char *path,
                                                 const ScanOrigin *origin) {
    FileSystemRoot *root = process->first->root;
    LibraryCandidate *candidate = map_get(&root->candidates, path);
    if (candidate)
        return candidate;
    Arena *scratch = arena_use(process->results);
    candidate = arena_alloc(sizeof *candidate);
    candidate->exists = root_find_file(root, path, origin, &candidate->file);
    map_set(&root->candidates, text_copy(path), candidate);
    arena_use(scratch);
    return candidate;
}

// The loader passes over a file that it cannot open, or that is for another processor.
static bool would_be_taken(const LibraryCandidate *candidate, const Linkage *loader) {
    const ExaminedFile *examined = candidate->file.examined;
    if (!candidate->exists || !examined)
        return candidate->exists;
    if (examined->fault)
        return examined->fault->kind != FAULT_DENIED;
    const Linkage *linkage = examined->linkage;
    return !linkage || (linkage->is_pe == loader->is_pe && linkage->machine == loader->machine);
}

static void load_into_process(ImaginedProcess *process, const LoadedObject *loader,
                              const char *path, RootFile file) {
    if (!file.examined)
        return;
    FileSystemRoot *root = process->first->root;
    ScanOrigin origin = origin_of_library(process, loader);
    const Linkage *linkage = file.examined->linkage;
    Arena *scratch = arena_use(process->results);
    if (!file.examined->shown_at.text)
        results_add(process->scan, file.examined, root_location(root, file.path), &origin);
    else
        results_add_needer(process->scan, file.examined, process->loaded.items[0]->location);
    if (linkage && linkage->soname && process->first->linkage->is_program)
        map_set(&root->libraries_at_hand, linkage->soname, root);
    arena_use(scratch);
    if (!linkage)
        return;
    LoadedObject *library = arena_alloc(sizeof *library);
    *library = (LoadedObject){file.examined->shown_at, path_parent(path), linkage, loader};
    VEC_PUSH(process->loaded, library);
    if (linkage->soname)
        map_set(&process->names, library_name_key(linkage, linkage->soname), process);
}

static bool try_paths(ImaginedProcess *process, const LoadedObject *loader, Strings paths) {
    ScanOrigin origin = origin_of_library(process, loader);
    FOR_EACH (path, paths) {
        const LibraryCandidate *candidate = look_at_candidate(process, *path, &origin);
        if (would_be_taken(candidate, loader->linkage)) {
            load_into_process(process, loader, *path, candidate->file);
            return true;
        }
    }
    return false;
}

static const char *substitute_loader_variable(const char *text, const char *variable,
                                              const char *value) {
    const char *spellings[] = {text_format("${%s}", variable), text_format("$%s", variable)};
    for (size_t i = 0; i < COUNT_OF(spellings); i++) {
        const char *at = strstr(text, spellings[i]);
        if (at)
            return text_format("%.*s%s%s", (int)(at - text), text, value,
                               at + strlen(spellings[i]));
    }
    return text;
}

// What $LIB and $PLATFORM stand for depends on the system, so each usual meaning is tried.
static void add_expanded_library_path(Strings *paths, const char *path, const LoadedObject *owner) {
    static const char *const meanings[][2] = {
        {"lib/x86_64-linux-gnu", "x86_64"},
        {"lib/aarch64-linux-gnu", "aarch64"},
        {"lib64", "x86_64"},
        {"lib64", "aarch64"},
    };
    if (strchr(path, '$'))
        path = substitute_loader_variable(path, "ORIGIN", owner->folder);
    if (!strchr(path, '$')) {
        VEC_PUSH(*paths, path);
        return;
    }
    for (size_t i = 0; i < COUNT_OF(meanings); i++)
        VEC_PUSH(*paths,
                 substitute_loader_variable(substitute_loader_variable(path, "LIB", meanings[i][0]),
                                            "PLATFORM", meanings[i][1]));
}

static void add_library_folders(Strings *paths, Strings folders, const char *name,
                                const LoadedObject *owner) {
    FOR_EACH (folder, folders)
        add_expanded_library_path(paths, path_join(*folder, name), owner);
}

// The loader takes an empty entry for the current folder, but ignores a list that is all empty.
static Strings search_path_folders(const char *list) {
    Strings folders = {0};
    for (char *rest = *list ? text_copy(list) : NULL; rest;) {
        const char *folder = text_cut(&rest, ':');
        VEC_PUSH(folders, *folder ? folder : ".");
    }
    return folders;
}

// RPATH holds for all that its file brings in, and RUNPATH for the file's own needs alone.
static Strings own_elf_paths(const ImaginedProcess *process, const LoadedObject *loader,
                             const char *name) {
    Strings paths = {0};
    if (strchr(name, '/')) {
        add_expanded_library_path(&paths, name, loader);
        return paths;
    }
    const char *runpath = loader->linkage->runpath;
    for (const LoadedObject *owner = loader; owner && !runpath; owner = owner->loader)
        if (owner->linkage->rpath && !owner->linkage->runpath)
            add_library_folders(&paths, search_path_folders(owner->linkage->rpath), name, owner);
    add_library_folders(&paths, process->first->root->library_path, name, process->loaded.items[0]);
    if (runpath)
        add_library_folders(&paths, search_path_folders(runpath), name, loader);
    return paths;
}

// A DLL is first looked for beside the file that the process started with.
static Strings own_windows_paths(const ImaginedProcess *process, const char *name) {
    const char *folder = process->loaded.items[0]->folder;
    Strings names = root_list(process->first->root, folder);
    Strings paths = {0};
    FOR_EACH (each, names)
        if (text_equal_nocase(*each, name))
            VEC_PUSH(paths, path_join(folder, *each));
    return paths;
}

// Python does not search PATH for what a module needs. The current folder, which other programs
// search before PATH, is not known until they run.
static Strings windows_system_paths(const LinkedFile *first, const char *name) {
    Strings paths = {0};
    if (first->root->name)
        return paths;
    const char *windows = env_get("SystemRoot");
    if (windows)
        VEC_PUSH(paths, path_join(path_join(windows, "System32"), name));
    if (text_ends_nocase(first->path, ".pyd"))
        return paths;
    if (windows)
        VEC_PUSH(paths, path_join(windows, name));
    Strings folders = env_list("PATH");
    FOR_EACH (folder, folders)
        VEC_PUSH(paths, path_join(*folder, name));
    return paths;
}

static Strings system_paths(const ImaginedProcess *process, const LoadedObject *loader,
                            const char *name) {
    if (loader->linkage->is_pe)
        return windows_system_paths(process->first, name);
    if (loader->linkage->skips_system_folders || strchr(name, '/'))
        return (Strings){0};
    return loader_system_paths(process->first->root, name);
}

// A library runs in someone else's process, which may have loaded its needs already: PyTorch does
// so for NVIDIA's libraries. So one that is judged anyway counts before the system's.
static bool is_loaded_by_others(const ImaginedProcess *process, const char *key) {
    const LinkedFile *first = process->first;
    return !first->linkage->is_program && map_get(&first->root->libraries_at_hand, key);
}

static bool is_named_binary(const LinkedFile *linked) {
    return text_equal(root_location(linked->root, linked->path).text, linked->operand);
}

// Environments and images are full of plugins for libraries that nobody installed. A program
// cannot start without its own, which a multi-stage build may have left behind.
static bool is_users_own(const LinkedFile *linked) {
    if (is_named_binary(linked))
        return true;
    if (python_path_is_in_site(linked->path))
        return false;
    return !linked->root->name || linked->linkage->is_program;
}

static bool is_essential_library(const LinkedFile *first, const char *name) {
    return soname_role(name) == SONAME_CUDA ||
           (is_named_binary(first) && first->linkage->is_program && !first->linkage->is_pe);
}

// Any library may hold the kernels, unless one of its name is judged anyway.
static bool is_worth_telling(const LinkedFile *first, const char *name) {
    if (soname_role(name) == SONAME_CUDA)
        return true;
    return is_users_own(first) &&
           !map_get(&first->root->libraries_at_hand, library_name_key(first->linkage, name));
}

static void note_missing(const ImaginedProcess *process, const LoadedObject *loader,
                         const char *name) {
    Scan *scan = process->scan;
    const char *key = text_format("%s\n%s", name, loader->location.text);
    if (!is_worth_telling(process->first, name) || map_get(&scan->state->missing, key))
        return;
    Arena *scratch = arena_use(process->results);
    map_set(&scan->state->missing, text_copy(key), scan);
    bool is_essential = is_essential_library(process->first, name);
    const Package *package = records_package_of(&scan->records, loader->location);
    VEC_PUSH(scan->missing, (MissingLibrary){name, loader->location.text, is_essential, package});
    arena_use(scratch);
}

static void find_needed_library(ImaginedProcess *process, const LoadedObject *loader,
                                const char *name) {
    const char *key = library_name_key(loader->linkage, name);
    if (!soname_is_followed(name) || map_get(&process->names, key))
        return;
    map_set(&process->names, key, process);
    Strings own_paths = loader->linkage->is_pe ? own_windows_paths(process, name)
                                               : own_elf_paths(process, loader, name);
    if (try_paths(process, loader, own_paths) || is_loaded_by_others(process, key))
        return;
    if (!try_paths(process, loader, system_paths(process, loader, name)))
        note_missing(process, loader, name);
}

// A program's $ORIGIN is where it really is; a library's is where it was found.
static const char *origin_folder(const LinkedFile *linked) {
    const char *path = linked->path;
    if (linked->linkage->is_program)
        path = text_or(root_real_path(linked->root, path), path);
    return path_parent(path);
}

// The loader goes breadth first, and takes the first library of each name.
static void follow_needs(Scan *scan, const LinkedFile *linked) {
    loader_read_settings(linked->root);
    Location location = root_location(linked->root, linked->path);
    ImaginedProcess process = {.scan = scan, .results = arena_current(), .first = linked};
    Arena *scratch = arena_mark();
    LoadedObject first = {location, origin_folder(linked), linked->linkage, NULL};
    VEC_PUSH(process.loaded, &first);
    for (size_t i = 0; i < process.loaded.count; i++) {
        const LoadedObject *loader = process.loaded.items[i];
        FOR_EACH (name, loader->linkage->needed)
            find_needed_library(&process, loader, *name);
    }
    arena_release(scratch);
}

// Programs come first, since what they load is then at hand for the libraries.
void libraries_follow(Scan *scan) {
    FOR_EACH (linked, scan->state->unresolved)
        if (linked->linkage->is_program)
            follow_needs(scan, linked);
    FOR_EACH (linked, scan->state->unresolved)
        if (!linked->linkage->is_program)
            follow_needs(scan, linked);
    scan->state->unresolved.count = 0;
}
