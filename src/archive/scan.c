#include "archive/scan.h"

#include "archive/zip.h"

enum { START_SIZE = 8, DEEPEST_ZIP = 2 };

typedef enum {
    TYPE_OTHER,
    TYPE_ELF,
    TYPE_ARCHIVE,
    TYPE_THIN_ARCHIVE,
    TYPE_FATBIN,
    TYPE_PTX,
    TYPE_ZIP
} FileType;

// A file that its name says is GPU code is read as such, so that a wrong start counts as damage.
// Of the ZIP files in a folder only packages are opened, since checkpoints are ZIP files too.
static FileType type_of(const unsigned char *start, const char *path, bool is_named) {
    const char *dot = strrchr(path, '.'), *ending = dot ? dot : "";
    if (memcmp(start, ELF_MAGIC, 4) == 0)
        return TYPE_ELF;
    if (memcmp(start, "!<arch>\n", START_SIZE) == 0)
        return TYPE_ARCHIVE;
    if (memcmp(start, "!<thin>\n", START_SIZE) == 0)
        return TYPE_THIN_ARCHIVE;
    if (memcmp(start, FATBIN_MAGIC, 4) == 0 || text_equal(ending, ".fatbin"))
        return TYPE_FATBIN;
    if (text_equal(ending, ".whl") || (memcmp(start, "PK", 2) == 0 && start[2] < ' ' &&
                                       (is_named || text_is_among(ending, ".zip .egg .jar"))))
        return TYPE_ZIP;
    if (text_equal(ending, ".cubin"))
        return TYPE_ELF;
    return text_equal(ending, ".ptx") ? TYPE_PTX : TYPE_OTHER;
}

static void report(Scan *scan, Reading *reading, const char *path) {
    Diagnostic *entry = NULL;
    reading_finish(reading);
    reading->file.path = path;
    if (reading->damage) {
        entry = diag_error(scan->diags, reading->machine_at_fault ? STATUS_MACHINE : STATUS_INPUT,
                           "damaged", "%s", reading->damage);
        entry->fix = reading->machine_at_fault ? NULL : "build or download it again";
    } else if (reading->file.shapes.count) {
        VEC_PUSH(scan->files, reading->file);
    } else if (reading->file.unread_entries) {
        entry = diag_warning(scan->diags, "intermediate-code",
                             "not judged: it holds only intermediate code, such as LTO IR");
        entry->fix = "check the program that it is linked into";
    }
    if (entry)
        entry->place = path;
}

static void scan_as(Scan *scan, FileType type, Blob blob, const char *path, int depth);

static void count_file(Scan *scan, const char *path) {
    scan->files_read++;
    if (scan->progress)
        scan->progress(scan, path);
}

// NOLINTNEXTLINE(misc-no-recursion): at most DEEPEST_ZIP deep
static void scan_member(Scan *scan, const ZipMember *member, const char *zip_path, int depth) {
    const char *path = text_format("%s!%s", zip_path, member->name);
    unsigned char start[START_SIZE];
    Reading reading = {0};
    Blob contents = {.fd = -1};
    count_file(scan, path);
    FileType type =
        zip_peek(member, start, sizeof start, &reading) ? type_of(start, path, false) : TYPE_OTHER;
    if (type != TYPE_OTHER && zip_unpack(member, &contents, &reading))
        scan_as(scan, type, contents, path, depth + 1);
    zip_release(contents);
    report(scan, &reading, path);
}

// NOLINTNEXTLINE(misc-no-recursion): at most DEEPEST_ZIP deep
static void scan_zip(Scan *scan, Reading *reading, Blob blob, const char *path, int depth) {
    Zip zip;
    ZipMember member;
    if (depth >= DEEPEST_ZIP) {
        diag_warning(scan->diags, "not-opened", "not opened: it is a ZIP file inside two others")
            ->place = path;
    } else if (zip_zlib_error()) {
        reading->damage = text_format("cannot be unpacked without zlib: %s", zip_zlib_error());
        reading->machine_at_fault = true;
    } else if (zip_open(&zip, blob, reading)) {
        while (zip_next(&zip, &member, reading))
            if (member.size)
                scan_member(scan, &member, path, depth);
    }
}

// NOLINTNEXTLINE(misc-no-recursion): at most DEEPEST_ZIP deep
static void scan_as(Scan *scan, FileType type, Blob blob, const char *path, int depth) {
    Reading reading = {.file.is_bare = type == TYPE_FATBIN || type == TYPE_PTX};
    switch (type) {
    case TYPE_ELF:
        elf_read(&reading, blob);
        break;
    case TYPE_ARCHIVE:
        archive_read(&reading, blob);
        break;
    case TYPE_THIN_ARCHIVE:
        diag_warning(scan->diags, "not-opened",
                     "not judged: a thin archive only names its objects; check those")
            ->place = path;
        break;
    case TYPE_FATBIN:
        if (fatbin_read_all(&reading, blob, ROLE_LOADED, (Offsets){0}) && blob.size < START_SIZE)
            reading_damaged(&reading, blob, 0, "the fat binary is empty");
        break;
    case TYPE_PTX:
        ptx_read(&reading, blob);
        break;
    case TYPE_ZIP:
        scan_zip(scan, &reading, blob, path, depth);
        break;
    case TYPE_OTHER:
        break;
    }
    report(scan, &reading, path);
}

void scan_blob(Scan *scan, Blob blob, const char *path, bool is_named) {
    unsigned char start[START_SIZE] = {0};
    count_file(scan, path);
    blob_read(blob, 0, start, blob.size < sizeof start ? blob.size : sizeof start);
    scan_as(scan, type_of(start, path, is_named), blob, path, 0);
}
