#include "read/scan/walk.h"

#include "base/arena.h"
#include "base/embedded.h"
#include "read/archive/file_type.h"
#include "read/packages/python_paths.h"
#include "read/scan/examine.h"
#include "read/scan/image/image.h"
#include "read/scan/loader/root.h"
#include "read/scan/results.h"

enum { CACHE_COLUMN_PATH, CACHE_COLUMNS };
enum { MOST_CACHES_NAMED = 3 };

#define VENV_CONFIGURATION "pyvenv.cfg"
enum { MOST_SITES_NAMED = 4 };

size_t cache_path_size(const char *path) {
    Rows rows = embedded_table("data/installer-caches.tsv", CACHE_COLUMNS);
    FOR_EACH (row, rows) {
        const char *part = row->items[CACHE_COLUMN_PATH];
        const char *at = strstr(path, part);
        if (at)
            return (size_t)(text_find_or_end(at + strlen(part), '/') - path);
    }
    return 0;
}

void cache_leave_out(Scan *scan, const char *path) {
    strings_add_unique(&scan->state->caches, text_slice(path, cache_path_size(path)));
}

void caches_report(Scan *scan) {
    Strings *caches = &scan->state->caches;
    if (caches->count == 0)
        return;
    diag_add(scan->diags, "installer-cache",
             "assumed that nothing is loaded from an installer's cache, and left out %s",
             strings_sentence(*caches, "and", MOST_CACHES_NAMED));
    *caches = (Strings){0};
}

void scan_disk_file(Scan *scan, const char *path, const ScanOrigin *origin) {
    ExaminedFile *examined = disk_file_examine(scan, path, origin);
    if (examined)
        results_add(scan, examined, location_on_disk(path), origin);
}

static void scan_folder_file(Scan *scan, const char *path, const ScanOrigin *origin) {
    if (name_is_of_source(path))
        scan->files_read++;
    else
        scan_disk_file(scan, path, origin);
}

// Keeps the file for later, if it is a .pth file or a pyvenv.cfg.
// In a root, whatever such a file names lies in the root too.
static void imports_add_setting(Scan *scan, const char *path, const ScanOrigin *origin) {
    if (origin->root->name || origin->is_in_system)
        return;
    if (text_ends(path, "/" VENV_CONFIGURATION) || python_is_path_file(path))
        VEC_PUSH(scan->state->python_settings, (FolderLink){text_copy(path), *origin});
}

static bool leads_into_cache(const char *path) {
    Arena *scratch = arena_mark();
    bool leads_there = cache_path_size(text_or(link_read(path), "")) > 0;
    arena_release(scratch);
    return leads_there;
}

// Keeps the link for later, if it may lead to something that the walk does not meet.
// In a root, whatever else a link leads to is met under its own name.
static void links_add(Scan *scan, const char *path, const ScanOrigin *origin) {
    if (!origin->is_in_system || leads_into_cache(path))
        VEC_PUSH(scan->state->links, (FolderLink){text_copy(path), *origin});
}

// An image that is built from nothing leaves no mark on its root, but its links tell.
static bool leads_into_named_folder(const FolderLink *link) {
    const char *target = link_read(link->path);
    return target && target[0] == '/' && !text_equal(target, "/") &&
           path_is_entry(path_join(link->origin.operand, target + 1));
}

// What to open for the link, or NULL when it leads nowhere or to something that is scanned anyway.
static const char *link_destination(const Scan *scan, const FolderLink *link) {
    const FileSystemRoot *root = link->origin.root;
    const char *destination = link->path;
    if (root->name) {
        const char *real =
            root_real_path(root, root_inner_path(root, location_on_disk(link->path)));
        if (!real)
            return NULL;
        destination = root_location(root, real).path;
    } else if (leads_into_named_folder(link)) {
        return NULL;
    }
    return folders_cover(scan, destination) ? NULL : destination;
}

// Links to files are followed. Links to folders are not, since one may lead to the whole disk.
static void scan_link(Scan *scan, const FolderLink *link) {
    Arena *scratch = arena_mark();
    const char *destination = link_destination(scan, link);
    FileInfo info;
    if (!destination || !path_info(destination, &info)) {
        arena_release(scratch);
        return;
    }
    arena_keep(scratch);
    if (info.kind == PATH_FILE) {
        imports_add_setting(scan, destination, &link->origin);
        scan_folder_file(scan, destination, &link->origin);
    } else if (info.kind == PATH_FOLDER) {
        Diagnostic *warning =
            diag_add(scan->diags, "link-not-followed",
                     "did not follow this link to another folder; name it to check it");
        warning->place = link->path;
    }
}

// In a root, such a link may lead to what is mounted at run time.
static bool is_dangling(const FolderLink *link) {
    if (link->origin.root->name || name_is_of_source(link->path))
        return false;
    FileInfo info;
    return !path_info(link->path, &info) && !leads_into_named_folder(link);
}

static void report_dangling(Scan *scan, Strings links) {
    if (!links.count)
        return;
    Diagnostic *warning =
        diag_add(scan->diags, "dangling-link",
                 "this link leads to %s, which cannot be reached, and so was not checked",
                 text_or(link_read(links.items[0]), "something"));
    warning->place = links.items[0];
    if (links.count > 1)
        warning->detail = text_format("likewise: %s", text_counted(links.count - 1, "more link"));
    warning->fix = "check where its target is present, or remove the link";
}

void scan_links(Scan *scan) {
    Strings dangling = {0};
    FOR_EACH (link, scan->state->links) {
        if (is_dangling(link))
            VEC_PUSH(dangling, link->path);
        else
            scan_link(scan, link);
    }
    report_dangling(scan, dangling);
    scan->state->links.count = 0;
}

// They are not judged, since the environment's own packages hide those of the same name.
static void report_shared_sites(Scan *scan, const char *configuration) {
    Strings sites = python_shared_sites(configuration);
    Strings unscanned = {0};
    FOR_EACH (site, sites)
        if (!folders_cover(scan, *site))
            VEC_PUSH(unscanned, *site);
    if (!unscanned.count)
        return;
    Diagnostic *warning = diag_add(
        scan->diags, "shared-packages",
        "this environment also imports the packages of its base Python, which were not checked");
    warning->place = configuration;
    warning->fix = text_format("name %s too", strings_sentence(unscanned, "and", MOST_SITES_NAMED));
}

static void scan_imports(Scan *scan, const FolderLink *path_file) {
    Fault fault = {0};
    Strings imports = python_imports_of(path_file->path, &fault);
    if (fault.kind != FAULT_NONE)
        results_add_fault(scan, &fault, location_on_disk(path_file->path), &path_file->origin);
    FOR_EACH (path, imports) {
        if (folders_cover(scan, *path))
            continue;
        if (path_is_folder(*path))
            scan_folder(scan, *path, &path_file->origin);
        else if (path_is_file(*path))
            scan_folder_file(scan, *path, &path_file->origin);
    }
}

// What is imported may hold further settings, so the list can grow meanwhile.
void scan_python_paths(Scan *scan) {
    ScanState *state = scan->state;
    for (size_t i = 0; i < state->python_settings.count; i++) {
        FolderLink setting = state->python_settings.items[i];
        if (python_is_path_file(setting.path))
            scan_imports(scan, &setting);
        else
            report_shared_sites(scan, setting.path);
    }
    state->python_settings.count = 0;
}

// What the kernel mounts in a running system holds no code, and much of it cannot be read.
static bool is_kernel_folder(const char *path, const char *top) {
    const char *name = path + strlen(top);
    if (!text_is_among(name + strspn(name, "/"), "proc sys dev"))
        return false;
    return folder_is_surely_root(top) || folder_is_host_root(top);
}

typedef struct {
    Scan *scan;
    const char *top;
    const ScanOrigin *top_origin;
    ScanOrigin origin; // of all below the top
    Map blob_folders;
    Strings inner_roots;
    Strings files; // to be examined once the records of their packages have been read
} FolderScan;

// The listing spares most folders a look at the file system.
static bool is_inner_root(const FolderScan *walk, const Members *members, const char *folder) {
    if (walk->origin.root->name || text_equal(folder, walk->top))
        return false;
    if (!members_folder_holds(members, "etc"))
        return folder_is_called_root(folder);
    return folder_is_surely_root(folder);
}

static bool is_folder_entered(FolderScan *walk, const Members *members, const char *folder) {
    if (walk->origin.is_in_system && is_kernel_folder(folder, walk->top))
        return false;
    if (map_get(&walk->blob_folders, folder))
        return false;
    if (cache_path_size(folder) > strlen(walk->top)) {
        cache_leave_out(walk->scan, folder);
        return false;
    }
    if (is_inner_root(walk, members, folder)) {
        VEC_PUSH(walk->inner_roots, text_copy(folder));
        return false;
    }
    const ScanOrigin *origin = text_equal(folder, walk->top) ? walk->top_origin : &walk->origin;
    // An image's blobs are read through its manifests alone.
    if (members_folder_holds(members, IMAGE_DOCUMENTS) &&
        image_report_folder(walk->scan, folder, origin))
        map_set(&walk->blob_folders, path_join(folder, "blobs"), walk);
    return true;
}

// Nine in ten files of an environment are source. Opening each costs more than judging the rest,
// and far more on a network's file system.
static void list_folder_file(FolderScan *walk, const char *path) {
    Scan *scan = walk->scan;
    imports_add_setting(scan, path, &walk->origin);
    if (scan->finds_packages && path_is_package_record(path))
        records_read(&scan->records, location_on_disk(path), NULL);
    if (name_is_of_source(path))
        scan->files_read++;
    else if (!disk_file_dismiss(scan, path))
        VEC_PUSH(walk->files, text_copy(path));
}

static void scan_members(FolderScan *walk) {
    Scan *scan = walk->scan;
    Members *members = members_of_folder(walk->top);
    Member member;
    while (members_next(members, &member)) {
        if (member.kind == MEMBER_FOLDER && !is_folder_entered(walk, members, member.name))
            members_skip_folder(members);
        else if (member.fault.kind != FAULT_NONE)
            results_add_fault(scan, &member.fault, location_on_disk(text_copy(member.name)),
                              &walk->origin);
        else if (member.kind == MEMBER_FILE)
            list_folder_file(walk, member.name);
        else if (member.kind == MEMBER_LINK)
            links_add(scan, member.name, &walk->origin);
    }
    members_close(members);
    FOR_EACH (path, walk->files)
        scan_folder_file(scan, *path, &walk->origin);
}

static void scan_root(Scan *scan, const char *path, const char *operand) {
    FileSystemRoot *root = root_of_folder(scan, path);
    ScanOrigin inside = {FOUND_IN_IMAGE, operand, .container = path, .root = root,
                         .is_in_system = true};
    FolderScan walk = {.scan = scan, .top = path, .top_origin = &inside, .origin = inside};
    scan_members(&walk);
    ImageFacts facts = {location_on_disk(path)};
    compat_drivers_find(root, &inside, &facts);
    VEC_PUSH(scan->images, facts);
    Diagnostic *note = diag_add(scan->diags, "unpacked-root",
                                "taken as the root of a file system, so its links and the "
                                "libraries that it needs are looked for inside it");
    note->place = path;
}

void scan_folder(Scan *scan, const char *path, const ScanOrigin *origin) {
    VEC_PUSH(scan->state->folders, text_or(path_real(path), path));
    if (!origin->root->name && folder_is_likely_root(path) && !folder_is_host_root(path)) {
        scan_root(scan, path, origin->operand);
        return;
    }
    ScanOrigin inside = {
        .how = FOUND_IN_FOLDER,
        .operand = origin->operand,
        .container = origin->container,
        .root = origin->root,
        .is_in_system = folder_is_host_root(path),
    };
    FolderScan walk = {.scan = scan, .top = path, .top_origin = origin, .origin = inside};
    scan_members(&walk);
    FOR_EACH (inner, walk.inner_roots)
        scan_root(scan, *inner, origin->operand);
}

bool folders_cover(const Scan *scan, const char *path) {
    const char *real = text_or(path_real(path), path);
    FOR_EACH (folder, scan->state->folders) {
        const char *rest = text_after(real, *folder);
        bool is_left_out = cache_path_size(real) > strlen(*folder);
        if (rest && !is_left_out && (rest[0] == '\0' || rest[0] == '/' || text_ends(*folder, "/")))
            return true;
    }
    return false;
}
