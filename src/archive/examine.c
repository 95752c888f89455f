#include "archive/examine.h"

#include "archive/compat_driver.h"
#include "archive/decompress.h"
#include "archive/loader_settings.h"
#include "archive/manifest.h"
#include "archive/objects.h"
#include "archive/sonames.h"
#include "archive/subject.h"
#include "archive/zip.h"
#include "base/arena.h"
#include "binary/reading.h"
#include "model/library.h"

enum { LARGEST_DOCUMENT = 4 << 20, LARGEST_TEXT = 64 << 20, MOST_BYTES_KEPT = 384 << 20 };

bool subject_may_keep(Subject *subject, uint64_t size) {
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
void examine_as(Subject *subject, FileType type) {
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

// NOLINTNEXTLINE(misc-no-recursion): archives are opened to a limited depth
Finding *examine_subject(Subject *subject, FileType type) {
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

Finding *examine_file(Scan *scan, Contents *contents, const char *path, const Origin *origin) {
    scan->state->members_read = 0;
    scan->state->bytes_kept = 0;
    Subject subject = {.scan = scan, .contents = contents, .path = path, .origin = origin};
    if (origin->how == FOUND_NAMED)
        return examine_subject(&subject, type_of_named_file(contents, path));
    return examine_subject(&subject, type_of_member(contents, path));
}

Finding *examine_image_part(Scan *scan, Contents *contents, const char *path,
                            const Origin *origin) {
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
