#include "archive/scan.h"
#include "os/file.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

static void report_unreadable(Scan *scan, const char *path) {
    diag_bad_input(scan->diags, path, text_format("cannot read it: %s", strerror(errno)),
                   "check the path and its permissions");
}

// Links make one file appear under several names, and a folder inside itself.
static bool is_first_visit(Scan *scan, const struct stat *info) {
    const char *key = text_format("%jx:%jx", (uintmax_t)info->st_dev, (uintmax_t)info->st_ino);
    if (map_get(&scan->visited, key))
        return false;
    map_set(&scan->visited, key, scan);
    return true;
}

static void scan_file(Scan *scan, const char *path, uint64_t size, bool is_named) {
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    if (fd < 0) {
        report_unreadable(scan, path);
        return;
    }
    scan_blob(scan, (Blob){fd, NULL, 0, size}, path, is_named);
    close(fd);
}

// Links to files are followed. Links to folders are not, since one may lead to the whole disk.
static void scan_folder(Scan *scan, const char *top) {
    Strings folders = {0}, links = {0};
    struct stat info;
    VEC_PUSH(folders, top);
    for (size_t next = 0; next < folders.count; next++) {
        Strings names = {0};
        if (!folder_list(folders.items[next], &names))
            report_unreadable(scan, folders.items[next]);
        FOR_EACH (name, names) {
            const char *path = path_join(folders.items[next], *name);
            if (lstat(path, &info) != 0)
                report_unreadable(scan, path);
            else if (S_ISLNK(info.st_mode))
                VEC_PUSH(links, path);
            else if (S_ISDIR(info.st_mode) && is_first_visit(scan, &info))
                VEC_PUSH(folders, path);
            else if (S_ISREG(info.st_mode) && is_first_visit(scan, &info))
                scan_file(scan, path, (uint64_t)info.st_size, false);
        }
    }
    FOR_EACH (link, links) {
        if (stat(*link, &info) != 0 || !is_first_visit(scan, &info))
            continue;
        if (S_ISREG(info.st_mode))
            scan_file(scan, *link, (uint64_t)info.st_size, false);
        else if (S_ISDIR(info.st_mode))
            diag_note(scan->diags, "link-not-followed",
                      "did not follow this link to another folder; name it to check it")
                ->place = *link;
    }
}

void scan_path(Scan *scan, const char *path) {
    struct stat info;
    size_t found = scan->files.count, reported = scan->diags->count;
    if (stat(path, &info) != 0) {
        report_unreadable(scan, path);
        return;
    }
    if (!is_first_visit(scan, &info))
        return;
    if (S_ISDIR(info.st_mode))
        scan_folder(scan, path);
    else if (S_ISREG(info.st_mode))
        scan_file(scan, path, (uint64_t)info.st_size, true);
    else
        diag_bad_input(scan->diags, path, "it is not a file or a folder",
                       "save it to a file first");
    if (scan->files.count == found && scan->diags->count == reported)
        diag_note(scan->diags, "no-gpu-code", "holds no GPU code")->place = path;
}
