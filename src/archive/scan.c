// Goes through the named files and folders.
#include "archive/scan.h"

#include "archive/examine.h"
#include "archive/report.h"
#include "base/arena.h"

static void report_denied(Scan *scan, const char *path) {
    Fault fault = {0};
    fault_denied(&fault);
    report_fault(scan, &fault, path);
}

// Links make one file appear under several names, and a folder inside itself.
static bool is_first_visit(Scan *scan, const FileInfo *info) {
    const char *key = file_identity_key(info->identity);
    if (map_get(&scan->visited, key))
        return false;
    map_set(&scan->visited, key, scan);
    return true;
}

static void scan_file_in_folder(Scan *scan, const char *path) {
    Arena *scratch = arena_mark();
    Contents contents;
    contents_open_file(&contents, path);
    const Finding *finding = examine_file_in_folder(scan, &contents, path);
    contents_close(&contents);
    if (!finding) {
        arena_release(scratch);
        return;
    }
    arena_keep(scratch);
    report_finding(scan, finding, text_copy(path));
}

// Links to files are followed. Links to folders are not, since one may lead to the whole disk.
static void scan_link(Scan *scan, const char *path) {
    FileInfo info;
    if (!path_info(path, &info) || !is_first_visit(scan, &info))
        return;
    if (info.kind == PATH_FILE) {
        scan_file_in_folder(scan, path);
    } else if (info.kind == PATH_FOLDER) {
        Diagnostic *note =
            diag_note(scan->diags, "link-not-followed",
                      "did not follow this link to another folder; name it to check it");
        note->place = path;
    }
}

static void scan_member(Scan *scan, const Member *member) {
    FileInfo info;
    if (member->fault.kind != FAULT_NONE)
        report_fault(scan, &member->fault, text_copy(member->name));
    else if (!path_entry_info(member->name, &info))
        report_denied(scan, text_copy(member->name));
    else if (is_first_visit(scan, &info) && info.kind == PATH_FILE)
        scan_file_in_folder(scan, member->name);
}

// Links come last, so that a file is reported under its own name.
static void scan_folder(Scan *scan, const char *path) {
    Strings links = {0};
    Members *members = members_of_folder(path);
    Member member;
    while (members_next(members, &member)) {
        if (member.kind == MEMBER_LINK)
            VEC_PUSH(links, text_copy(member.name));
        else
            scan_member(scan, &member);
    }
    members_close(members);
    FOR_EACH (link, links)
        scan_link(scan, *link);
}

static void scan_named_contents(Scan *scan, Contents *contents, const char *path) {
    const Finding *finding = examine_named_file(scan, contents, path);
    contents_close(contents);
    if (finding)
        report_finding(scan, finding, path);
}

void scan_blob(Scan *scan, Blob blob, const char *path) {
    Contents contents;
    contents_open_blob(&contents, blob);
    scan_named_contents(scan, &contents, path);
}

void scan_path(Scan *scan, const char *path) {
    FileInfo info;
    if (!path_info(path, &info)) {
        report_denied(scan, path);
        return;
    }
    if (!is_first_visit(scan, &info))
        return;
    size_t files_before = scan->files.count;
    size_t diagnostics_before = scan->diags->count;
    if (info.kind == PATH_FOLDER) {
        scan_folder(scan, path);
    } else if (info.kind == PATH_FILE) {
        Contents contents;
        contents_open_file(&contents, path);
        scan_named_contents(scan, &contents, path);
    } else {
        diag_bad_input(scan->diags, path, "it is not a file or a folder",
                       "save it to a file first");
    }
    if (scan->files.count == files_before && scan->diags->count == diagnostics_before)
        diag_note(scan->diags, "no-gpu-code", "holds no GPU code")->place = path;
}
