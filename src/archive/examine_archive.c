// Goes through the members of an archive, and keeps what they hold.
#include "archive/subject.h"
#include "base/arena.h"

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

static Origin origin_of_members(const Subject *archive) {
    Origin origin = *archive->origin;
    origin.how = FOUND_IN_PACKAGE;
    origin.container = archive->path;
    if (archive->may_be_part && archive->finding.is_tar)
        origin.how = FOUND_IN_IMAGE;
    return origin;
}

// NOLINTNEXTLINE(misc-no-recursion): at most DEEPEST_ARCHIVE deep
static Finding *examine_member(const Subject *archive, Members *members, const Member *member) {
    Origin origin = origin_of_members(archive);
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
    size_t size = sizeof(Entry) + strlen(member->name) + strlen(text_or(member->target, ""));
    if (finding)
        size += FINDING_SIZE;
    if (!subject_may_keep(archive, size))
        return;
    Entry *entry = arena_alloc(sizeof *entry);
    *entry = (Entry){.name = copy_name(member->name), .kind = member->kind, .finding = finding};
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

// NOLINTNEXTLINE(misc-no-recursion): at most DEEPEST_ARCHIVE deep
void examine_archive(Subject *subject, FileType type) {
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
