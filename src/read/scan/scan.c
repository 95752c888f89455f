// Goes through the named paths, and then through all that they lead to.
#include "read/scan/scan.h"

#include "base/arena.h"
#include "os/progress.h"
#include "read/scan/examine.h"
#include "read/scan/loader/libraries.h"
#include "read/scan/loader/root.h"
#include "read/scan/results.h"
#include "read/scan/walk.h"

#define STANDARD_INPUT_NAME "<stdin>"

static void start_scan(Scan *scan) {
    if (scan->state)
        return;
    scan->state = arena_alloc(sizeof *scan->state);
    scan->state->host = root_of_host(scan);
    scan->records = records_begin();
}

static ScanOrigin origin_of_named(const char *path) {
    return (ScanOrigin){.how = FOUND_NAMED, .operand = path, .is_asked_for = true};
}

// It lies in no folder, so its libraries cannot be looked for.
static void scan_contents(Scan *scan, Contents *contents, const char *name) {
    ScanOrigin origin = origin_of_named(name);
    ExaminedFile *examined = examine_file(scan, contents, name, &origin);
    if (examined)
        results_add(scan, examined, location_on_disk(name), &origin);
}

static void scan_standard_input(Scan *scan) {
    const char *fix = "pipe an image or a package into it: docker save IMAGE | gpuarch check -";
    if (file_is_terminal(file_standard_input())) {
        diag_bad_input(scan->diags, STANDARD_INPUT_NAME, "it is a terminal", fix);
        return;
    }
    Contents contents;
    if (contents_open_standard_input(&contents) && contents.start_size == 0)
        diag_bad_input(scan->diags, STANDARD_INPUT_NAME, "it is empty", fix);
    else
        scan_contents(scan, &contents, STANDARD_INPUT_NAME);
    contents_drain(&contents);
    contents_close(&contents);
}

static const char *locate_named_path(Scan *scan, const char *path, ScanOrigin *origin) {
    const char *folder = enclosing_root_folder(path);
    origin->root = scan->state->host;
    if (!folder)
        return path;
    origin->root = root_of_folder(scan, folder);
    origin->container = folder;
    const char *located = root_folder_locate(path);
    if (located)
        return located;
    diag_bad_input(scan->diags, path, text_format("it leads to nothing in the root %s", folder),
                   "check the path; links are followed inside that root");
    return NULL;
}

// A tag or a transport is set off by a colon, and so is a Windows drive's single letter.
static bool may_name_image(const char *name) {
    const char *colon = strchr(name, ':');
    return colon && colon - name > 1;
}

static void scan_named_path(Scan *scan, const char *named) {
    ScanOrigin origin = origin_of_named(named);
    const char *path = locate_named_path(scan, named, &origin);
    if (!path)
        return;
    FileInfo info;
    if (!path_info(path, &info)) {
        Fault fault = {0};
        fault_denied(&fault);
        if (may_name_image(named))
            fault.fix = "check the path; to check an image by its name, pipe it in: "
                        "docker save IMAGE | gpuarch check -";
        results_add_fault(scan, &fault, location_on_disk(path), &origin);
    } else if (info.kind == PATH_FOLDER) {
        scan_folder(scan, path, &origin);
    } else if (info.kind == PATH_FILE) {
        scan_disk_file(scan, path, &origin);
    } else {
        diag_bad_input(scan->diags, path, "it is not a file or a folder",
                       "save it to a file first, or pipe it into `gpuarch check -`");
    }
}

// A path without GPU code of its own may have led to some, through a link or as a needed library.
static void note_paths_without_code(Scan *scan, Strings paths, size_t first_followed) {
    Map led_to_code = {0};
    for (size_t i = first_followed; i < scan->found.count; i++)
        map_set(&led_to_code, scan->found.items[i].operand, scan);
    FOR_EACH (path, paths)
        if (!map_get(&led_to_code, *path))
            results_note_no_code(scan, *path);
}

void scan_paths(Scan *scan, Strings paths) {
    start_scan(scan);
    Strings without_results = {0};
    FOR_EACH (path, paths) {
        size_t results_before = results_count(scan);
        const char *name = *path;
        if (text_equal(*path, "-")) {
            name = STANDARD_INPUT_NAME;
            scan_standard_input(scan);
        } else {
            scan_named_path(scan, *path);
        }
        if (results_count(scan) == results_before)
            VEC_PUSH(without_results, name);
    }
    size_t first_followed = scan->found.count;
    size_t unread_before = scan->unread.count;
    scan_python_paths(scan);
    scan_links(scan);
    libraries_follow(scan);
    results_attach_packages(scan);
    caches_report(scan);
    if (scan->activity)
        progress_line_clear();
    // What a link leads to may be unread, and nothing unread is said to hold no GPU code.
    if (scan->unread.count == unread_before)
        note_paths_without_code(scan, without_results, first_followed);
}

void scan_path(Scan *scan, const char *path) {
    Strings paths = {0};
    VEC_PUSH(paths, path);
    scan_paths(scan, paths);
}

void scan_blob(Scan *scan, Blob blob, const char *path) {
    start_scan(scan);
    Contents contents;
    contents_open_blob(&contents, blob);
    scan_contents(scan, &contents, path);
    contents_close(&contents);
    libraries_follow(scan);
}
