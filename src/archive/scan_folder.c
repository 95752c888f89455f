#include "archive/scan_folder.h"

#include "archive/caches.h"
#include "archive/compat_driver.h"
#include "archive/disk_file.h"
#include "archive/file_name.h"
#include "archive/image_source.h"
#include "archive/records.h"
#include "archive/report.h"
#include "archive/root.h"
#include "archive/root_folder.h"
#include "archive/scan_imports.h"
#include "archive/scan_links.h"

// Nine in ten files of an environment are source. Opening each costs more than judging the rest,
// and far more on a network's file system.
void scan_folder_file(Scan *scan, const char *path, const Origin *origin) {
    imports_add_setting(scan, path, origin);
    Finding *finding = NULL;
    if (name_is_of_source(path))
        scan->files_read++;
    else
        finding = disk_file_examine(scan, path, origin);
    if (finding)
        report_finding(scan, finding, text_copy(path), origin);
    else
        records_add_file(scan, path);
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
    const Origin *top_origin;
    Origin origin; // of all below the top
    Map blob_folders;
    Strings inner_roots;
} FolderScan;

// The listing spares most folders a look at the file system.
static bool is_inner_root(const FolderScan *walk, const Members *members, const char *folder) {
    if (walk->origin.root->name || text_equal(folder, walk->top))
        return false;
    if (!members_folder_holds(members, "etc"))
        return folder_is_called_root(folder);
    return folder_is_surely_root(folder);
}

static bool is_entered(FolderScan *walk, const Members *members, const char *folder) {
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
    const Origin *origin = &walk->origin;
    if (text_equal(folder, walk->top))
        origin = walk->top_origin;
    // An image's blobs are read through its manifests alone.
    if (members_folder_holds(members, IMAGE_DOCUMENTS) &&
        image_report_folder(walk->scan, folder, origin))
        map_set(&walk->blob_folders, path_join(folder, "blobs"), walk);
    return true;
}

static void scan_members(FolderScan *walk) {
    Scan *scan = walk->scan;
    Members *members = members_of_folder(walk->top);
    Member member;
    while (members_next(members, &member)) {
        if (member.kind == MEMBER_FOLDER && !is_entered(walk, members, member.name))
            members_skip_folder(members);
        else if (member.fault.kind != FAULT_NONE)
            report_fault(scan, &member.fault, text_copy(member.name), &walk->origin);
        else if (member.kind == MEMBER_FILE)
            scan_folder_file(scan, member.name, &walk->origin);
        else if (member.kind == MEMBER_LINK)
            links_add(scan, member.name, &walk->origin);
    }
    members_close(members);
}

static void scan_root(Scan *scan, const char *path, const char *operand) {
    Root *root = root_of_folder(scan, path);
    Origin inside = {FOUND_IN_IMAGE, operand, .container = path, .root = root,
                     .is_in_system = true};
    FolderScan walk = {.scan = scan, .top = path, .top_origin = &inside, .origin = inside};
    scan_members(&walk);
    ImageFacts facts = {.path = path, .compat = compat_driver_find(root, &inside)};
    VEC_PUSH(scan->images, facts);
    Diagnostic *note = diag_note(scan->diags, "unpacked-root",
                                 "taken as the root of a file system, so its links and the "
                                 "libraries that it needs are looked for inside it");
    note->place = path;
}

void scan_folder(Scan *scan, const char *path, const Origin *origin) {
    VEC_PUSH(scan->state->folders, text_or(path_real(path), path));
    if (!origin->root->name && folder_is_likely_root(path) && !folder_is_host_root(path)) {
        scan_root(scan, path, origin->operand);
        return;
    }
    Origin inside = {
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
