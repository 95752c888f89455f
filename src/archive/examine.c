#include "archive/examine.h"

#include "base/arena.h"
#include "binary/reading.h"

enum { DEEPEST_ZIP = 2 };

// One file that is being examined.
typedef struct {
    Scan *scan;
    Contents *contents;
    const char *path;
    int depth; // how many archives it lies in
    Finding finding;
} Subject;

static void finish_reading(Subject *subject, Reading *reading) {
    reading_finish(reading);
    subject->finding.code = reading->file;
    if (reading->damage && reading->machine_at_fault)
        fault_set(&subject->finding.fault, FAULT_MACHINE, reading->damage, NULL);
    else if (reading->damage)
        fault_damaged(&subject->finding.fault, reading->damage);
}

static void examine_binary(Subject *subject) {
    Contents *contents = subject->contents;
    BinaryKind kind = binary_kind(contents->start, contents->start_size, subject->path);
    Blob blob;
    if (!contents_as_blob(contents, &blob))
        return;
    Reading reading = {0};
    binary_read(&reading, blob, kind);
    finish_reading(subject, &reading);
}

static void read_object(Reading *reading, Blob object) {
    Contents contents;
    contents_open_blob(&contents, object);
    BinaryKind kind = binary_kind(contents.start, contents.start_size, "");
    if (kind != BINARY_NONE && kind != BINARY_FATBIN)
        binary_read(reading, object, kind);
    contents_close(&contents);
}

// A static archive is judged as one file, since a link may take any of its objects.
static void examine_static_archive(Subject *subject) {
    Blob blob;
    if (!contents_as_blob(subject->contents, &blob))
        return;
    Reading reading = {0};
    Members *members = members_of_ar(blob);
    Member member;
    while (!reading.damage && members_next(members, &member))
        read_object(&reading, member.stored);
    subject->finding.fault = members_close(members);
    finish_reading(subject, &reading);
}

static const Finding *examine(Subject *subject, FileType type);

// NOLINTNEXTLINE(misc-no-recursion): archives are opened to a limited depth
static const Finding *examine_member(const Subject *archive, Members *members, const char *name) {
    Contents contents;
    members_open(members, &contents);
    Subject subject = {
        .scan = archive->scan,
        .contents = &contents,
        .path = text_format("%s!%s", archive->path, name),
        .depth = archive->depth + 1,
    };
    const Finding *finding = NULL;
    if (contents.size > 0 || contents.fault.kind != FAULT_NONE)
        finding = examine(&subject, type_of_member(&contents, name));
    contents_close(&contents);
    return finding;
}

// NOLINTNEXTLINE(misc-no-recursion): archives are opened to a limited depth
static void examine_zip(Subject *subject) {
    if (subject->depth >= DEEPEST_ZIP) {
        fault_set(&subject->finding.fault, FAULT_NOT_OPENED,
                  "not opened: it is a ZIP file inside two others", NULL);
        return;
    }
    Blob blob;
    if (!contents_as_blob(subject->contents, &blob))
        return;
    Members *members = members_of_zip(blob);
    Member member;
    while (members_next(members, &member)) {
        Arena *scratch = arena_mark();
        const Finding *finding = examine_member(subject, members, member.name);
        if (!finding) {
            arena_release(scratch);
            continue;
        }
        arena_keep(scratch);
        VEC_PUSH(subject->finding.entries, (Entry){text_copy(member.name), finding});
    }
    subject->finding.fault = members_close(members);
}

// NOLINTNEXTLINE(misc-no-recursion): archives are opened to a limited depth
static void examine_as(Subject *subject, FileType type) {
    switch (type) {
    case TYPE_BINARY:
        examine_binary(subject);
        break;
    case TYPE_STATIC_ARCHIVE:
        examine_static_archive(subject);
        break;
    case TYPE_THIN_ARCHIVE:
        fault_set(&subject->finding.fault, FAULT_NOT_OPENED,
                  "not judged: a thin archive only names its objects; check those", NULL);
        break;
    case TYPE_ZIP:
        examine_zip(subject);
        break;
    case TYPE_OTHER:
        break;
    }
}

static bool is_of_interest(const Finding *finding) {
    return finding->fault.kind != FAULT_NONE || finding->entries.count > 0 ||
           finding->code.shapes.count > 0 || finding->code.unread_entries > 0;
}

// NOLINTNEXTLINE(misc-no-recursion): archives are opened to a limited depth
static const Finding *examine(Subject *subject, FileType type) {
    Scan *scan = subject->scan;
    scan->files_read++;
    if (scan->progress)
        scan->progress(scan, subject->path);
    if (subject->contents->fault.kind == FAULT_NONE)
        examine_as(subject, type);
    // When the bytes themselves failed, whatever a reader made of them is only a symptom.
    if (subject->contents->fault.kind != FAULT_NONE)
        subject->finding.fault = subject->contents->fault;
    if (!is_of_interest(&subject->finding))
        return NULL;
    Finding *kept = arena_alloc(sizeof *kept);
    *kept = subject->finding;
    return kept;
}

const Finding *examine_named_file(Scan *scan, Contents *contents, const char *path) {
    Subject subject = {.scan = scan, .contents = contents, .path = path};
    return examine(&subject, type_of_named_file(contents, path));
}

const Finding *examine_file_in_folder(Scan *scan, Contents *contents, const char *path) {
    Subject subject = {.scan = scan, .contents = contents, .path = path};
    return examine(&subject, type_of_member(contents, path));
}
