#include "archive/scan_links.h"

#include "archive/caches.h"
#include "archive/file_name.h"
#include "archive/root.h"
#include "archive/scan_folder.h"
#include "base/arena.h"

static bool leads_into_cache(const char *path) {
    Arena *scratch = arena_mark();
    bool leads_there = cache_path_size(text_or(link_read(path), "")) > 0;
    arena_release(scratch);
    return leads_there;
}

// In a root, whatever else a link leads to is met under its own name.
void links_add(Scan *scan, const char *path, const Origin *origin) {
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
    const Root *root = link->origin.root;
    const char *destination = link->path;
    if (root->name) {
        const char *real = root_real_path(root, root_inner_path(root, link->path));
        if (!real)
            return NULL;
        destination = root_shown_path(root, real);
    } else if (leads_into_named_folder(link)) {
        return NULL;
    }
    if (folders_cover(scan, destination))
        return NULL;
    return destination;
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
        scan_folder_file(scan, destination, &link->origin);
    } else if (info.kind == PATH_FOLDER) {
        Diagnostic *warning =
            diag_warning(scan->diags, "link-not-followed",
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
        diag_warning(scan->diags, "dangling-link",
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
