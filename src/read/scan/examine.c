#include "read/scan/examine.h"

#include "base/arena.h"
#include "os/progress.h"
#include "read/archive/members.h"
#include "read/archive/objects.h"
#include "read/archive/zip.h"
#include "read/binary/reading.h"
#include "read/packages/library.h"
#include "read/scan/image/image.h"
#include "read/scan/image/manifest.h"
#include "read/scan/loader/libraries.h"
#include "read/scan/loader/root.h"
#include "read/scan/results.h"
#include "read/scan/scan.h"

enum { MOST_COMPRESSIONS = 3 };
enum {
    LARGEST_IMAGE_DOCUMENT = 4 << 20,
    LARGEST_KEPT_TEXT = 64 << 20,
    MOST_BYTES_KEPT = 384 << 20
};

bool examination_may_keep(Examination *exam, uint64_t size) {
    ScanState *state = exam->scan->state;
    state->bytes_kept += size;
    if (state->bytes_kept <= MOST_BYTES_KEPT)
        return true;
    return fault_past_limit(&exam->fault, "its names and records take more than 384 MiB");
}

static bool holds_gpu_entries(const CodeFile *code) {
    return code->shapes.count > 0 || code->unread_entries > 0 || code->unknown_entries > 0;
}

static const char *name_of_contents(const Examination *exam) {
    const char *name = exam->location.path;
    return exam->compressions > 0 ? name_without_compression(name) : name;
}

static CodeFile read_code_as(Examination *exam, Objects objects, bool is_own) {
    KernelScope scope = exam->scan->kernels;
    bool is_deep = scope == KERNELS_OF_ALL || (scope == KERNELS_OF_OWN_CODE && is_own);
    Reading reading = {
        .fleet = exam->scan->fleet,
        .depth = is_deep ? DEPTH_KERNELS : DEPTH_CONTAINERS,
        .only_compares = !is_own,
        .wants_kernel_sets = exam->scan->wants_kernel_sets,
        .skips_data = library_is_unsearched(exam->location.path),
    };
    objects_read(objects, &reading);
    reading_finish(&reading);
    if (reading.damage)
        fault_damaged(&exam->fault, reading.damage);
    else if (reading.is_of_unknown_kind)
        explain_misnamed_file(exam->contents, name_of_contents(exam), &exam->fault);
    return reading.file;
}

// The record that names a packed file's package may come after the file, or in another layer.
static void read_to_both_depths(Examination *exam, Objects objects) {
    if (file_may_be_own(library_find(exam->location.path))) {
        CodeFile *own_code = arena_alloc(sizeof *own_code);
        *own_code = read_code_as(exam, objects, true);
        if (!holds_gpu_entries(own_code))
            return;
        exam->examined.own_code = own_code;
    }
    exam->examined.code = read_code_as(exam, objects, false);
}

static void read_gpu_code(Examination *exam, Objects objects) {
    if (exam->scan->kernels == KERNELS_OF_NONE) {
        exam->examined.code = read_code_as(exam, objects, false);
    } else if (exam->depth == 0) {
        bool is_own = results_describe(exam->scan, exam->location, exam->origin).is_own;
        exam->examined.code = read_code_as(exam, objects, is_own);
    } else if (exam->scan->kernels == KERNELS_OF_ALL) {
        bool may_be_own = file_may_be_own(library_find(exam->location.path));
        exam->examined.code = read_code_as(exam, objects, may_be_own);
    } else {
        read_to_both_depths(exam, objects);
    }
}

// Only a named file is searched for this, since it means reading the file's last 64 KiB.
static bool examine_appended_zip(Examination *exam) {
    Blob blob;
    if (exam->origin->how != FOUND_NAMED || exam->fault.kind != FAULT_NONE)
        return false;
    if (!contents_as_blob(exam->contents, &blob) || !zip_is_at_end(blob))
        return false;
    examine_archive(exam, TYPE_ZIP);
    return true;
}

static void examine_binary(Examination *exam) {
    Contents *contents = exam->contents;
    const char *name = name_of_contents(exam);
    BinaryKind kind = binary_kind(contents->start, contents->start_size, name);
    Blob blob;
    if (!contents_as_blob(contents, &blob))
        return;
    Linkage linkage = {0};
    if (binary_linkage(blob, kind, &linkage))
        exam->examined.linkage = memcpy(arena_alloc(sizeof linkage), &linkage, sizeof linkage);
    if (kind == BINARY_ELF && compat_driver_has_name(path_name(name)))
        exam->examined.compat_note = compat_driver_note(blob);
    Object whole = {.bytes = blob, .kind = kind};
    read_gpu_code(exam, (Objects){&whole, 1, 1});
    if (exam->scan->finds_packages && exam->examined.linkage && exam->fault.kind == FAULT_NONE)
        exam->examined.ties = cuda_ties_read(blob, kind, path_name(name), &linkage,
                                             holds_gpu_entries(&exam->examined.code));
    examine_appended_zip(exam);
}

static void examine_static_archive(Examination *exam) {
    Blob blob;
    if (!contents_as_blob(exam->contents, &blob))
        return;
    read_gpu_code(exam, objects_of(blob, exam->location.path, &exam->fault));
}

static FileType type_once_unpacked(const Examination *exam) {
    const char *name = name_without_compression(exam->location.path);
    if (exam->may_be_part && exam->contents->start_size == 0)
        return TYPE_TAR;
    if (exam->may_be_part)
        return type_of_image_part(exam->contents, name);
    return type_of_named_file(exam->contents, name);
}

// NOLINTNEXTLINE(misc-no-recursion): archives are opened to a limited depth
static void examine_with_digest(Examination *exam, FileType type) {
    Contents *contents = exam->contents;
    contents_start_digest(contents);
    examine_as(exam, type);
    if (exam->examined.is_tar && exam->fault.kind != FAULT_PAST_LIMIT)
        exam->examined.digest = contents_finish_digest(contents);
}

// NOLINTNEXTLINE(misc-no-recursion): at most MOST_COMPRESSIONS deep
static void examine_compressed(Examination *exam) {
    if (exam->compressions == MOST_COMPRESSIONS) {
        fault_past_limit(&exam->fault, "it is compressed more than 3 times over");
        return;
    }
    Contents *packed = exam->contents;
    Contents unpacked;
    bool is_gzip = memcmp(packed->start, GZIP_MAGIC, strlen(GZIP_MAGIC)) == 0;
    if (is_gzip ? gzip_unpack(packed, &unpacked) : decompress(packed, &unpacked)) {
        exam->contents = &unpacked;
        exam->compressions++;
        FileType type = type_once_unpacked(exam);
        if (type == TYPE_TAR && exam->may_be_part && !packed->digest)
            examine_with_digest(exam, type);
        else
            examine_as(exam, type);

        exam->contents = packed;
    }
    if (unpacked.fault.kind != FAULT_NONE)
        exam->fault = unpacked.fault;
    contents_close(&unpacked);
}

// Every system has hundreds of change logs and manual pages. That one cannot be unpacked says
// nothing about GPU code.
// NOLINTNEXTLINE(misc-no-recursion): at most MOST_COMPRESSIONS deep
static void examine_compressed_untold(Examination *exam) {
    examine_compressed(exam);
    if (exam->compressions == 0)
        exam->fault = (Fault){0};
}

static bool is_wanted_text(const Examination *exam) {
    const Contents *contents = exam->contents;
    if (exam->may_be_part && contents->size <= LARGEST_IMAGE_DOCUMENT) {
        size_t blanks = 0;
        while (blanks + 1 < contents->start_size &&
               is_one_of((char)contents->start[blanks], BLANKS))
            blanks++;
        if (is_one_of((char)contents->start[blanks], "{["))
            return true;
    }
    // A file on disk can be read again when it is needed.
    if (exam->depth == 0 || contents->size > LARGEST_KEPT_TEXT)
        return false;
    const char *path = exam->location.path;
    return loader_is_setting(path) || (exam->scan->finds_packages && path_is_package_record(path));
}

// NOLINTNEXTLINE(misc-no-recursion): archives are opened to a limited depth
static void examine_other(Examination *exam) {
    if (is_wanted_text(exam)) {
        if (examination_may_keep(exam, exam->contents->size))
            exam->examined.text = contents_text(exam->contents);
        return;
    }
    if (!exam->contents->stream.read && examine_appended_zip(exam))
        return;
    // A failed download, or `docker save` redirected by a shell that takes its output for text.
    if (exam->origin->how == FOUND_NAMED && name_is_of_archive(exam->location.path)) {
        fault_damaged_at(
            &exam->fault, blob_in_memory("", 0), 0,
            "it does not start as the archive that its name says, or as any known one");
    } else if (exam->compressions == 0 && name_is_of_packed_code(exam->location.path)) {
        fault_set(&exam->fault, FAULT_NOT_OPENED,
                  "not opened: it does not start as any known compressed file",
                  "unpack it, and check the result");
    } else if (soname_role(location_name(exam->location)) != SONAME_DRIVER) {
        // A container's runtime leaves empty files where it mounted the driver.
        explain_misnamed_file(exam->contents, name_of_contents(exam), &exam->fault);
    }
}

// NOLINTNEXTLINE(misc-no-recursion): archives are opened to a limited depth
void examine_as(Examination *exam, FileType type) {
    switch (type) {
    case TYPE_BINARY:
        examine_binary(exam);
        break;
    case TYPE_STATIC_ARCHIVE:
        examine_static_archive(exam);
        break;
    case TYPE_COMPRESSED:
        examine_compressed(exam);
        break;
    case TYPE_COMPRESSED_UNTOLD:
        examine_compressed_untold(exam);
        break;
    case TYPE_CLOSED:
        explain_closed_file(exam->contents, &exam->fault);
        break;
    case TYPE_OTHER:
        examine_other(exam);
        break;
    default:
        examine_archive(exam, type);
        break;
    }
}

// Most programs need the C runtime alone, and are forgotten like any file without GPU code.
static bool linkage_is_of_interest(const Examination *exam) {
    const Linkage *linkage = exam->examined.linkage;
    if (!linkage)
        return false;
    if (exam->origin->how == FOUND_NEEDED)
        return true;
    if (exam->scan->skips_libraries)
        return false;
    if (soname_role(text_or(linkage->soname, path_name(exam->location.path))) == SONAME_CUDA)
        return true;
    FOR_EACH (name, linkage->needed)
        if (soname_is_followed(*name))
            return true;
    return false;
}

static bool is_of_interest(const Examination *exam) {
    const ExaminedFile *examined = &exam->examined;
    if (exam->fault.kind != FAULT_NONE || examined->first_entry ||
        holds_gpu_entries(&examined->code))
        return true;
    if (examined->own_code || examined->ties)
        return true;
    if (examined->text || examined->compat_note || (examined->is_tar && exam->may_be_part))
        return true;
    return linkage_is_of_interest(exam);
}

// A blob is named for its bytes as they are stored. Any other layer is known only by the digest of
// its tar archive, once that is unpacked.
static bool is_hashed_as_stored(const Examination *exam, FileType type) {
    if (!exam->may_be_part)
        return false;
    return type == TYPE_TAR ||
           (type == TYPE_COMPRESSED && digest_in_blob_name(exam->location.path));
}

static void count_file_read(Scan *scan, const char *path) {
    scan->files_read++;
    if (scan->activity)
        progress_line_show(scan->activity, scan->files_read, path);
}

// NOLINTNEXTLINE(misc-no-recursion): archives are opened to a limited depth
ExaminedFile *run_examination(Examination *exam, FileType type) {
    count_file_read(exam->scan, exam->location.text);
    if (exam->contents->fault.kind == FAULT_NONE) {
        if (is_hashed_as_stored(exam, type))
            examine_with_digest(exam, type);
        else
            examine_as(exam, type);
    }
    // When the bytes themselves failed, whatever a reader made of them is only a symptom.
    if (exam->contents->fault.kind != FAULT_NONE)
        exam->fault = exam->contents->fault;
    if (!is_of_interest(exam))
        return NULL;
    ExaminedFile *examined = arena_alloc(sizeof *examined);
    *examined = exam->examined;
    examined->size = exam->contents->size;
    if (exam->fault.kind != FAULT_NONE) {
        Fault *fault = arena_alloc(sizeof *fault);
        *fault = exam->fault;
        examined->fault = fault;
    }
    return examined;
}

ExaminedFile *examine_file(Scan *scan, Contents *contents, const char *path,
                           const ScanOrigin *origin) {
    scan->state->members_read = 0;
    scan->state->bytes_kept = 0;
    Examination exam = {
        .scan = scan, .contents = contents, .location = location_on_disk(path), .origin = origin};
    if (origin->how == FOUND_NAMED)
        return run_examination(&exam, type_of_named_file(contents, path));
    return run_examination(&exam, type_of_member(contents, path));
}

ExaminedFile *examine_image_part(Scan *scan, Contents *contents, const char *path,
                                 const ScanOrigin *origin) {
    Examination exam = {
        .scan = scan,
        .contents = contents,
        .location = location_on_disk(path),
        .origin = origin,
        .depth = 1,
        .may_be_part = true,
    };
    return run_examination(&exam, type_of_image_part(contents, path));
}

bool disk_file_dismiss(Scan *scan, const char *path) {
    Arena *scratch = arena_mark();
    Contents contents;
    bool is_data = contents_open_file(&contents, path) && member_is_plain_data(&contents, path);
    contents_close(&contents);
    if (is_data)
        count_file_read(scan, path);
    arena_release(scratch);
    return is_data;
}

ExaminedFile *disk_file_examine(Scan *scan, const char *path, const ScanOrigin *origin) {
    Map *examined_files = &scan->state->examined_files;
    Arena *scratch = arena_mark();
    Contents contents;
    const char *identity = NULL;
    ExaminedFile *known = NULL;
    ExaminedFile *examined = NULL;
    if (contents_open_file(&contents, path)) {
        identity = file_identity_key(contents.identity);
        known = map_get(examined_files, identity);
    }
    if (!known)
        examined = examine_file(scan, &contents, path, origin);
    contents_close(&contents);
    if (!examined) {
        arena_release(scratch);
        return known;
    }
    arena_keep(scratch);
    if (identity)
        map_set(examined_files, identity, examined);
    return examined;
}
