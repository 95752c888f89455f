#include "read/scan/examine.h"

#include "base/arena.h"
#include "read/archive/libarchive.h"
#include "read/archive/objects.h"
#include "read/archive/zip.h"
#include "read/binary/reading.h"
#include "read/packages/library.h"
#include "read/scan/image/compat_driver.h"
#include "read/scan/image/manifest.h"
#include "read/scan/loader/libraries.h"
#include "read/scan/loader/loader_settings.h"

// One file that is being examined.
typedef struct {
    Scan *scan;
    Contents *contents;
    const char *path;
    const ScanOrigin *origin;
    int depth;        // how many archives it lies in
    bool may_be_part; // its name is one that a layer or a manifest may have
    bool is_unpacked; // its contents are those of a compressed file
    Finding finding;
    ExaminedMember *last_entry;
    Fault fault;
} Subject;

static void examine_as(Subject *subject, FileType type);
static void examine_archive(Subject *subject, FileType type);

enum { LARGEST_DOCUMENT = 4 << 20, LARGEST_TEXT = 64 << 20, MOST_BYTES_KEPT = 384 << 20 };

// Counts bytes that stay in memory until the scan ends. False past the limit.
static bool subject_may_keep(Subject *subject, uint64_t size) {
    ScanState *state = subject->scan->state;
    state->bytes_kept += size;
    if (state->bytes_kept <= MOST_BYTES_KEPT)
        return true;
    return fault_past_limit(&subject->fault, "its names and records take more than 384 MiB");
}

static Reading start_reading(const Subject *subject) {
    const Scan *scan = subject->scan;
    ScannedFile file = {
        .code.path = subject->path,
        .how = subject->origin->how,
        .operand = subject->origin->operand,
        .container = subject->origin->container,
        .needed_by = subject->origin->needed_by,
        .file_size = subject->contents->size,
    };
    if (subject->finding.linkage)
        file.soname = subject->finding.linkage->soname;
    Reading reading = {.fleet = scan->fleet, .skips_data = library_is_unsearched(subject->path)};
    if (scan->wants_kernels && scan->wants_kernels(scan, &file))
        reading.depth = DEPTH_KERNELS;
    return reading;
}

static void finish_reading(Subject *subject, Reading *reading) {
    reading_finish(reading);
    subject->finding.code = reading->file;
    if (reading->damage && reading->machine_at_fault)
        fault_set(&subject->fault, FAULT_MACHINE, reading->damage, NULL);
    else if (reading->damage)
        fault_damaged(&subject->fault, reading->damage);
}

static bool holds_code(const CodeFile *code) {
    return code->shapes.count > 0 || code->unread_entries > 0 || code->unknown_entries > 0;
}

// Only a named file is searched for this, since it means reading the file's last 64 KiB.
static bool examine_appended_zip(Subject *subject) {
    Blob blob;
    if (subject->origin->how != FOUND_NAMED || subject->fault.kind != FAULT_NONE)
        return false;
    if (!contents_as_blob(subject->contents, &blob) || !zip_is_at_end(blob))
        return false;
    examine_archive(subject, TYPE_ZIP);
    return true;
}

static void examine_binary(Subject *subject) {
    Contents *contents = subject->contents;
    const char *name = subject->path;
    if (subject->is_unpacked)
        name = name_without_compression(name);
    BinaryKind kind = binary_kind(contents->start, contents->start_size, name);
    Blob blob;
    if (!contents_as_blob(contents, &blob))
        return;
    Linkage *linkage = arena_alloc(sizeof *linkage);
    if (binary_linkage(blob, kind, linkage))
        subject->finding.linkage = linkage;
    if (kind == BINARY_ELF && compat_driver_has_name(path_name(name)))
        subject->finding.compat_note = compat_driver_note(blob);
    Reading reading = start_reading(subject);
    binary_read(&reading, blob, kind);
    finish_reading(subject, &reading);
    examine_appended_zip(subject);
}

static void examine_static_archive(Subject *subject) {
    Blob blob;
    if (!contents_as_blob(subject->contents, &blob))
        return;
    Reading reading = start_reading(subject);
    objects_read(objects_of(blob, subject->path, &subject->fault), &reading);
    finish_reading(subject, &reading);
}

static FileType type_once_unpacked(const Subject *subject) {
    const char *name = name_without_compression(subject->path);
    if (subject->may_be_part && subject->contents->size == 0)
        return TYPE_TAR;
    if (subject->may_be_part)
        return type_of_image_part(subject->contents, name);
    return type_of_named_file(subject->contents, name);
}

// NOLINTNEXTLINE(misc-no-recursion): archives are opened to a limited depth
static void examine_with_digest(Subject *subject, FileType type) {
    Contents *contents = subject->contents;
    contents_start_digest(contents);
    examine_as(subject, type);
    if (subject->finding.is_tar && subject->fault.kind != FAULT_PAST_LIMIT)
        subject->finding.digest = contents_finish_digest(contents);
}

// NOLINTNEXTLINE(misc-no-recursion): compression is taken off once
static void examine_compressed(Subject *subject) {
    if (subject->is_unpacked) {
        fault_set(&subject->fault, FAULT_NOT_OPENED,
                  "not opened: libarchive does not know its inner compression", NULL);
        return;
    }
    Contents *packed = subject->contents;
    Contents unpacked;
    if (decompress(packed, &unpacked)) {
        subject->contents = &unpacked;
        subject->is_unpacked = true;
        FileType type = type_once_unpacked(subject);
        if (type == TYPE_TAR && subject->may_be_part && !packed->digest)
            examine_with_digest(subject, type);
        else
            examine_as(subject, type);
        if (subject->finding.is_tar)
            contents_drain(&unpacked);
        subject->contents = packed;
    }
    // The codec has seen its own end, so the archive is whole without a mark.
    if (subject->fault.kind == FAULT_NO_END_MARK)
        subject->fault = (Fault){0};
    if (unpacked.fault.kind != FAULT_NONE)
        subject->fault = unpacked.fault;
    contents_close(&unpacked);
}

// Every system has hundreds of change logs and manual pages. That one cannot be unpacked says
// nothing about GPU code.
// NOLINTNEXTLINE(misc-no-recursion): compression is taken off once
static void examine_compressed_untold(Subject *subject) {
    examine_compressed(subject);
    if (!subject->is_unpacked)
        subject->fault = (Fault){0};
}

static bool is_wanted_text(const Subject *subject) {
    const Contents *contents = subject->contents;
    if (subject->may_be_part && contents->size <= LARGEST_DOCUMENT) {
        size_t blanks = 0;
        while (blanks + 1 < contents->start_size &&
               is_one_of((char)contents->start[blanks], BLANKS))
            blanks++;
        if (is_one_of((char)contents->start[blanks], "{["))
            return true;
    }
    // A file on disk can be read again when it is needed.
    if (subject->depth == 0 || contents->size > LARGEST_TEXT)
        return false;
    const Scan *scan = subject->scan;
    return loader_is_setting(subject->path) ||
           (scan->wants_record && scan->wants_record(subject->path));
}

// NOLINTNEXTLINE(misc-no-recursion): archives are opened to a limited depth
static void examine_other(Subject *subject) {
    if (is_wanted_text(subject)) {
        if (subject_may_keep(subject, subject->contents->size))
            subject->finding.text = contents_text(subject->contents);
        return;
    }
    if (!subject->contents->stream.read && examine_appended_zip(subject))
        return;
    // A failed download, or `docker save` redirected by a shell that takes its output for text.
    if (subject->origin->how == FOUND_NAMED && name_is_of_archive(subject->path)) {
        fault_damaged_at(
            &subject->fault, blob_in_memory("", 0), 0,
            "it does not start as the archive that its name says, or as any known one");
    } else if (!subject->is_unpacked && name_is_of_packed_code(subject->path)) {
        fault_set(&subject->fault, FAULT_NOT_OPENED,
                  "not opened: it does not start as any known compressed file",
                  "unpack it, and check the result");
    }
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
    case TYPE_COMPRESSED:
        examine_compressed(subject);
        break;
    case TYPE_COMPRESSED_UNTOLD:
        examine_compressed_untold(subject);
        break;
    case TYPE_CLOSED:
        explain_closed_file(subject->contents, &subject->fault);
        break;
    case TYPE_OTHER:
        examine_other(subject);
        break;
    default:
        examine_archive(subject, type);
        break;
    }
}

// Most programs need the C runtime alone, and are forgotten like any file without GPU code.
static bool linkage_is_of_interest(const Subject *subject) {
    const Linkage *linkage = subject->finding.linkage;
    if (!linkage)
        return false;
    if (subject->origin->how == FOUND_NEEDED)
        return true;
    if (subject->scan->skips_libraries)
        return false;
    if (soname_role(text_or(linkage->soname, path_name(subject->path))) == SONAME_CUDA)
        return true;
    FOR_EACH (name, linkage->needed) {
        if (soname_is_followed(*name))
            return true;
    }
    return false;
}

static bool is_of_interest(const Subject *subject) {
    const Finding *finding = &subject->finding;
    if (subject->fault.kind != FAULT_NONE || finding->first_entry || holds_code(&finding->code))
        return true;
    if (finding->text || finding->compat_note || (finding->is_tar && subject->may_be_part))
        return true;
    return linkage_is_of_interest(subject);
}

// A blob is named for its bytes as they are stored. Any other layer is known only by the digest of
// its tar archive, once that is unpacked.
static bool is_hashed_as_stored(const Subject *subject, FileType type) {
    if (!subject->may_be_part)
        return false;
    return type == TYPE_TAR || (type == TYPE_COMPRESSED && digest_in_blob_name(subject->path));
}

// NULL when it holds nothing of interest.
// NOLINTNEXTLINE(misc-no-recursion): archives are opened to a limited depth
static Finding *examine_subject(Subject *subject, FileType type) {
    Scan *scan = subject->scan;
    scan->files_read++;
    if (scan->progress)
        scan->progress(scan, subject->path);
    if (subject->contents->fault.kind == FAULT_NONE) {
        if (is_hashed_as_stored(subject, type))
            examine_with_digest(subject, type);
        else
            examine_as(subject, type);
    }
    // When the bytes themselves failed, whatever a reader made of them is only a symptom.
    if (subject->contents->fault.kind != FAULT_NONE)
        subject->fault = subject->contents->fault;
    if (!is_of_interest(subject))
        return NULL;
    Finding *finding = arena_alloc(sizeof *finding);
    *finding = subject->finding;
    finding->size = subject->contents->size;
    if (subject->fault.kind != FAULT_NONE) {
        Fault *fault = arena_alloc(sizeof *fault);
        *fault = subject->fault;
        finding->fault = fault;
    }
    return finding;
}

Finding *examine_file(Scan *scan, Contents *contents, const char *path, const ScanOrigin *origin) {
    scan->state->members_read = 0;
    scan->state->bytes_kept = 0;
    Subject subject = {.scan = scan, .contents = contents, .path = path, .origin = origin};
    if (origin->how == FOUND_NAMED)
        return examine_subject(&subject, type_of_named_file(contents, path));
    return examine_subject(&subject, type_of_member(contents, path));
}

Finding *examine_image_part(Scan *scan, Contents *contents, const char *path,
                            const ScanOrigin *origin) {
    Subject subject = {
        .scan = scan,
        .contents = contents,
        .path = path,
        .origin = origin,
        .depth = 1,
        .may_be_part = true,
    };
    return examine_subject(&subject, type_of_image_part(contents, path));
}

// Goes through the members of an archive, and keeps what they hold.

enum { DEEPEST_ARCHIVE = 5, MOST_MEMBERS = 2000000 };
enum { DEEPEST_PART = 3, SHORTEST_DIGEST = 32 };
// About what a finding takes in memory, with the arena that it was made in.
enum { FINDING_SIZE = 2 << 10 };

static bool holds_digest(const char *name) {
    for (const char *at = name; *at; at++) {
        if (strspn(at, DIGITS "abcdef") >= SHORTEST_DIGEST)
            return true;
    }
    return false;
}

// An image's manifests come after its layers, so each member that could be a part is kept as one.
static bool may_be_image_part(const char *name) {
    const char *last = path_name(name);
    if (strstr(name, "blobs/sha256/") || text_is_among(last, "oci-layout index.json manifest.json"))
        return true;
    size_t slashes = 0;
    for (const char *at = name; *at; at++)
        slashes += *at == '/';
    if (slashes > DEEPEST_PART)
        return false;
    if (holds_digest(name))
        return true;
    if (strstr(last, ".tar") || text_ends(last, ".tgz") || text_starts(name, "blobs/"))
        return true;
    return text_ends(last, ".json") && strstr(last, "config");
}

static ScanOrigin origin_of_members(const Subject *archive) {
    ScanOrigin origin = *archive->origin;
    origin.how = FOUND_IN_PACKAGE;
    origin.container = archive->path;
    if (archive->may_be_part && archive->finding.is_tar)
        origin.how = FOUND_IN_IMAGE;
    return origin;
}

// NOLINTNEXTLINE(misc-no-recursion): at most DEEPEST_ARCHIVE deep
static Finding *examine_member(const Subject *archive, Members *members, const Member *member) {
    ScanOrigin origin = origin_of_members(archive);
    Contents contents;
    members_open(members, &contents);
    Subject subject = {
        .scan = archive->scan,
        .contents = &contents,
        .path = text_format("%s!%s", archive->path, member->name),
        .origin = &origin,
        .depth = archive->depth + 1,
        .may_be_part = may_be_image_part(member->name),
    };
    Finding *finding = NULL;
    if (subject.may_be_part)
        finding = examine_subject(&subject, type_of_image_part(&contents, member->name));
    else if (contents.size > 0 || contents.fault.kind != FAULT_NONE)
        finding = examine_subject(&subject, type_of_member(&contents, member->name));
    contents_close(&contents);
    return finding;
}

// A folder's name may end with a slash.
static const char *copy_name(const char *name) {
    size_t size = strlen(name);
    while (size > 0 && name[size - 1] == '/')
        size--;
    return text_slice(name, size);
}

static void add_entry(Subject *archive, const Member *member, Finding *finding) {
    size_t size =
        sizeof(ExaminedMember) + strlen(member->name) + strlen(text_or(member->target, ""));
    if (finding)
        size += FINDING_SIZE;
    if (!subject_may_keep(archive, size))
        return;
    ExaminedMember *entry = arena_alloc(sizeof *entry);
    *entry =
        (ExaminedMember){.name = copy_name(member->name), .kind = member->kind, .finding = finding};
    if (member->target)
        entry->target = text_copy(member->target);
    if (archive->last_entry)
        archive->last_entry->next = entry;
    else
        archive->finding.first_entry = entry;
    archive->last_entry = entry;
}

// In a tar archive, a part without a finding still counts: it may be a link to a layer that occurs
// twice, or the layer in which a cut archive ends.
static bool is_needed_by_image(const Subject *archive, const Member *member) {
    return archive->finding.is_tar && (archive->may_be_part || may_be_image_part(member->name));
}

// NOLINTNEXTLINE(misc-no-recursion): at most DEEPEST_ARCHIVE deep
static void add_member(Subject *archive, Members *members, const Member *member) {
    Finding *finding = NULL;
    if (member->kind == MEMBER_FILE) {
        Arena *scratch = arena_mark();
        finding = examine_member(archive, members, member);
        if (finding)
            arena_keep(scratch);
        else
            arena_release(scratch);
    }
    // The archive reports a fault of its own stream, and the member that met it need not.
    if (members->fault.kind != FAULT_NONE)
        finding = NULL;
    if (finding || is_needed_by_image(archive, member))
        add_entry(archive, member, finding);
}

static bool may_read_on(Subject *archive) {
    if (archive->scan->state->members_read > MOST_MEMBERS)
        return fault_past_limit(&archive->fault, "it holds more than 2,000,000 members");
    return archive->fault.kind == FAULT_NONE && subject_may_keep(archive, 0);
}

static void close_members(Subject *archive, Members *members) {
    Fault fault = members_close(members);
    fault_copy(&archive->fault, &fault);
}

// NOLINTNEXTLINE(misc-no-recursion): at most DEEPEST_ARCHIVE deep
static void add_members(Subject *archive, Members *members) {
    Member member;
    while (may_read_on(archive) && members_next(members, &member)) {
        archive->scan->state->members_read++;
        add_member(archive, members, &member);
    }
    close_members(archive, members);
}

static bool holds_package_files(const char *name) {
    return text_starts(name, "data.tar") || text_starts(name, "pkg-") || text_starts(name, "info-");
}

// NOLINTNEXTLINE(misc-no-recursion): at most DEEPEST_ARCHIVE deep
static void add_files_of_tar(Subject *package, Contents *tar, const char *name) {
    Contents *whole = package->contents;
    package->contents = tar;
    package->is_unpacked = false;
    FileType type = type_of_image_part(tar, name);
    if (type == TYPE_TAR || type == TYPE_COMPRESSED)
        examine_as(package, type);
    if (!package->finding.is_tar)
        fault_damaged(&package->fault, "damaged: its files are not in a tar archive");
    package->finding.is_tar = false;
    package->contents = whole;
}

// The files of a Debian or conda package lie in tar archives, and count as the package's own.
// NOLINTNEXTLINE(misc-no-recursion): at most DEEPEST_ARCHIVE deep
static void add_package_files(Subject *package, Members *members) {
    size_t archive_count = 0;
    Member member;
    while (may_read_on(package) && members_next(members, &member)) {
        if (!holds_package_files(member.name))
            continue;
        archive_count++;
        Contents contents;
        if (members_open(members, &contents))
            add_files_of_tar(package, &contents, member.name);
        fault_copy(&package->fault, &contents.fault);
        contents_close(&contents);
    }
    close_members(package, members);
    if (archive_count == 0)
        fault_damaged(&package->fault, "damaged: the archive of its files is missing");
}

// NOLINTNEXTLINE(misc-no-recursion): at most DEEPEST_ARCHIVE deep
static void examine_seekable(Subject *subject, FileType type) {
    Blob blob;
    if (!contents_as_blob(subject->contents, &blob))
        return;
    if (type == TYPE_ZIP) {
        subject->finding.is_untold_zip = ending_of(subject->path) == ENDING_UNKNOWN;
        add_members(subject, members_of_zip(blob));
        return;
    }
    subject->depth++;
    if (type == TYPE_DEB)
        add_package_files(subject, members_of_ar(blob));
    else
        add_package_files(subject, members_of_zip(blob));
}

// For a ZIP, tar or cpio archive, or a conda or Debian package.
// NOLINTNEXTLINE(misc-no-recursion): at most DEEPEST_ARCHIVE deep
static void examine_archive(Subject *subject, FileType type) {
    if (subject->depth >= DEEPEST_ARCHIVE) {
        fault_past_limit(&subject->fault, "it is an archive inside 5 others");
    } else if (type == TYPE_TAR) {
        subject->finding.is_tar = true;
        add_members(subject, members_of_tar(subject->contents));
    } else if (type == TYPE_CPIO) {
        add_members(subject, members_of_cpio(subject->contents));
    } else {
        examine_seekable(subject, type);
    }
}

Finding *disk_file_examine(Scan *scan, const char *path, const ScanOrigin *origin) {
    Map *findings = &scan->state->findings;
    Arena *scratch = arena_mark();
    Contents contents;
    const char *identity = NULL;
    Finding *known = NULL;
    Finding *finding = NULL;
    if (contents_open_file(&contents, path)) {
        identity = file_identity_key(contents.identity);
        known = map_get(findings, identity);
    }
    if (!known)
        finding = examine_file(scan, &contents, path, origin);
    contents_close(&contents);
    if (!finding) {
        arena_release(scratch);
        return known;
    }
    arena_keep(scratch);
    if (identity)
        map_set(findings, identity, finding);
    return finding;
}
