// Goes through the members of an archive, and keeps what they hold.
#include "base/arena.h"
#include "read/scan/examine.h"

enum { DEEPEST_ARCHIVE = 5, MOST_MEMBERS = 2000000 };
enum { DEEPEST_PART = 3, SHORTEST_DIGEST = 32 };
// About what an examined file takes in memory, with the arena that it was made in.
enum { EXAMINED_FILE_SIZE = 2 << 10 };

static bool holds_digest(const char *name) {
    for (const char *at = name; *at; at++)
        if (strspn(at, DIGITS "abcdef") >= SHORTEST_DIGEST)
            return true;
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

static ScanOrigin origin_of_members(const Examination *archive) {
    ScanOrigin origin = *archive->origin;
    origin.how = FOUND_IN_PACKAGE;
    origin.container = archive->location.text;
    if (archive->may_be_part && archive->examined.is_tar) {
        origin.how = FOUND_IN_IMAGE;
        origin.is_asked_for = false;
    }
    return origin;
}

// NOLINTNEXTLINE(misc-no-recursion): at most DEEPEST_ARCHIVE deep
static ExaminedFile *examine_member(const Examination *archive, Members *members,
                                    const Member *member) {
    ScanOrigin origin = origin_of_members(archive);
    Contents contents;
    members_open(members, &contents);
    Examination exam = {
        .scan = archive->scan,
        .contents = &contents,
        .location = location_in_archive(archive->location, member->name),
        .origin = &origin,
        .depth = archive->depth + 1,
        .may_be_part = may_be_image_part(member->name),
    };
    ExaminedFile *examined = NULL;
    if (exam.may_be_part)
        examined = run_examination(&exam, type_of_image_part(&contents, member->name));
    else if (contents.size > 0 || contents.fault.kind != FAULT_NONE ||
             name_is_of_library(member->name))
        examined = run_examination(&exam, type_of_member(&contents, member->name));
    contents_close(&contents);
    return examined;
}

// A folder's name may end with a slash.
static const char *copy_member_name(const char *name) {
    size_t size = strlen(name);
    while (size > 0 && name[size - 1] == '/')
        size--;
    return text_slice(name, size);
}

static void keep_member(Examination *archive, const Member *member, ExaminedFile *examined) {
    size_t size =
        sizeof(ExaminedMember) + strlen(member->name) + strlen(text_or(member->target, ""));
    if (examined)
        size += EXAMINED_FILE_SIZE;
    if (!examination_may_keep(archive, size))
        return;
    ExaminedMember *entry = arena_alloc(sizeof *entry);
    *entry = (ExaminedMember){
        .name = copy_member_name(member->name), .kind = member->kind, .examined = examined};
    if (member->target)
        entry->target = text_copy(member->target);
    if (archive->last_entry)
        archive->last_entry->next = entry;
    else
        archive->examined.first_entry = entry;
    archive->last_entry = entry;
}

// In a tar archive, a part that holds nothing of interest still counts: it may be a link to a layer
// that occurs twice, or the layer in which a cut archive ends.
static bool is_needed_by_image(const Examination *archive, const Member *member) {
    return archive->examined.is_tar && (archive->may_be_part || may_be_image_part(member->name));
}

// A named package with a member that is too large fails in any case, and to get past that member
// would mean to unpack it.
static bool ends_the_reading(const Examination *archive, const ExaminedFile *member) {
    if (!member->fault || member->fault->kind != FAULT_PAST_LIMIT ||
        member->size <= LARGEST_UNPACKED)
        return false;
    return archive->contents->stream.read && origin_of_members(archive).is_asked_for;
}

// NOLINTNEXTLINE(misc-no-recursion): at most DEEPEST_ARCHIVE deep
static void examine_and_add_member(Examination *archive, Members *members, const Member *member) {
    ExaminedFile *examined = NULL;
    if (member->kind == MEMBER_FILE) {
        Arena *scratch = arena_mark();
        examined = examine_member(archive, members, member);
        if (examined)
            arena_keep(scratch);
        else
            arena_release(scratch);
    }
    if (examined && ends_the_reading(archive, examined))
        fault_past_limit(&members->fault, text_format("its member %s has more than 16 GiB",
                                                      text_excerpt(member->name)));
    // The archive reports a fault of its own stream, and the member that met it need not.
    if (members->fault.kind != FAULT_NONE)
        examined = NULL;
    if (examined || is_needed_by_image(archive, member))
        keep_member(archive, member, examined);
}

static bool may_read_on(Examination *archive) {
    if (archive->scan->state->members_read > MOST_MEMBERS)
        return fault_past_limit(&archive->fault, "it holds more than 2,000,000 members");
    return archive->fault.kind == FAULT_NONE && examination_may_keep(archive, 0);
}

static void close_members(Examination *archive, Members *members) {
    Fault fault = members_close(members);
    fault_copy(&archive->fault, &fault);
}

// NOLINTNEXTLINE(misc-no-recursion): at most DEEPEST_ARCHIVE deep
static void examine_all_members(Examination *archive, Members *members) {
    Member member;
    while (may_read_on(archive) && members_next(members, &member)) {
        archive->scan->state->members_read++;
        examine_and_add_member(archive, members, &member);
    }
    close_members(archive, members);
}

static bool holds_package_files(const char *name) {
    return text_starts(name, "data.tar") || text_starts(name, "pkg-") || text_starts(name, "info-");
}

// NOLINTNEXTLINE(misc-no-recursion): at most DEEPEST_ARCHIVE deep
static void add_files_of_tar(Examination *package, Contents *tar, const char *name) {
    Contents *whole = package->contents;
    package->contents = tar;
    package->compressions = 0;
    FileType type = type_of_image_part(tar, name);
    if (type == TYPE_TAR || type == TYPE_COMPRESSED)
        examine_as(package, type);
    if (!package->examined.is_tar)
        fault_damaged(&package->fault, "damaged: its files are not in a tar archive");
    package->examined.is_tar = false;
    package->contents = whole;
}

// The files of a Debian or conda package lie in tar archives, and count as the package's own.
// NOLINTNEXTLINE(misc-no-recursion): at most DEEPEST_ARCHIVE deep
static void examine_package_files(Examination *package, Members *members) {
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
static void examine_seekable(Examination *exam, FileType type) {
    Blob blob;
    if (!contents_as_blob(exam->contents, &blob))
        return;
    if (type == TYPE_ZIP) {
        exam->examined.is_untold_zip = ending_of(exam->location.path) == ENDING_UNKNOWN;
        examine_all_members(exam, members_of_zip(blob));
        return;
    }
    exam->depth++;
    if (type == TYPE_DEB)
        examine_package_files(exam, members_of_ar(blob));
    else
        examine_package_files(exam, members_of_zip(blob));
}

// NOLINTNEXTLINE(misc-no-recursion): at most DEEPEST_ARCHIVE deep
void examine_archive(Examination *exam, FileType type) {
    if (exam->depth >= DEEPEST_ARCHIVE) {
        fault_past_limit(&exam->fault, "it is an archive inside 5 others");
    } else if (type == TYPE_TAR) {
        exam->examined.is_tar = true;
        examine_all_members(exam, members_of_tar(exam->contents));
    } else if (type == TYPE_CPIO) {
        examine_all_members(exam, members_of_cpio(exam->contents));
    } else {
        examine_seekable(exam, type);
    }
}
