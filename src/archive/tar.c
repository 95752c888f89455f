// The members of a tar archive, or of the cpio archive in an RPM package, read by libarchive.
#include "archive/libarchive.h"
#include "archive/members.h"

#include <inttypes.h>

enum { TAR_BLOCK_SIZE = 512, LONGEST_NAME = 4096 };

typedef struct {
    Members members;
    ArchiveReader *reader;
    bool needs_end_mark;
    uint64_t size;     // of the current member
    uint64_t unread;   // how much of it has not been read
    uint64_t data_end; // where in the archive it ends
} TarMembers;

static MemberKind kind_of(struct archive_entry *entry) {
    // In cpio, one of a file's hard links holds the data.
    if (libarchive.archive_entry_hardlink(entry) && libarchive.archive_entry_size(entry) == 0)
        return MEMBER_HARD_LINK;
    switch (libarchive.archive_entry_filetype(entry) & ABI_ENTRY_TYPE_MASK) {
    case ABI_ENTRY_FILE:
        return MEMBER_FILE;
    case ABI_ENTRY_FOLDER:
        return MEMBER_FOLDER;
    case ABI_ENTRY_LINK:
        return MEMBER_LINK;
    default:
        break;
    }
    if (libarchive.archive_entry_hardlink(entry))
        return MEMBER_FILE;
    return MEMBER_SPECIAL;
}

static const char *without_leading_marks(const char *name) {
    while (name[0] == '/' || text_starts(name, "./"))
        name++;
    return name;
}

static bool describe(TarMembers *tar, struct archive_entry *entry, Member *member) {
    const char *name = libarchive.archive_entry_pathname(entry);
    if (!name)
        return fault_damaged(&tar->members.fault, "damaged: one of its members has no name");
    member->name = without_leading_marks(name);
    member->kind = kind_of(entry);
    if (member->kind == MEMBER_LINK)
        member->target = text_or(libarchive.archive_entry_symlink(entry), "");
    if (member->kind == MEMBER_HARD_LINK)
        member->target = without_leading_marks(libarchive.archive_entry_hardlink(entry));
    if (strlen(member->name) > LONGEST_NAME || strlen(text_or(member->target, "")) > LONGEST_NAME)
        return fault_past_limit(&tar->members.fault, "a member's path is longer than 4,096 bytes");
    tar->size = (uint64_t)libarchive.archive_entry_size(entry);
    tar->unread = tar->size;
    tar->data_end = (uint64_t)libarchive.archive_filter_bytes(tar->reader->archive, 0) + tar->size;
    return true;
}

// libarchive takes the end of its input for the end of the archive, wherever a member ends there.
static void check_end_mark(TarMembers *tar) {
    struct archive *archive = tar->reader->archive;
    int64_t end = libarchive.archive_filter_bytes(archive, 0);
    if (!tar->needs_end_mark || end > libarchive.archive_read_header_position(archive))
        return;
    const char *message = text_format(
        "damaged at offset %" PRId64 ": the archive has no end mark; it may be cut short", end);
    fault_set(&tar->members.fault, FAULT_NO_END_MARK, message, "save or download it again");
}

// Some tools stop at the last byte of the last member, without filling its block.
static bool ends_unpadded(const TarMembers *tar) {
    const Contents *source = tar->reader->source;
    return tar->needs_end_mark && tar->reader->source_ended && source->position == tar->data_end &&
           source->position % TAR_BLOCK_SIZE != 0;
}

static bool tar_next(Members *members, Member *member) {
    TarMembers *tar = (TarMembers *)members;
    struct archive_entry *entry = NULL;
    int code = libarchive.archive_read_next_header(tar->reader->archive, &entry);
    // A name that the locale cannot spell gives a warning, and comes as its bytes.
    if (code == ABI_ARCHIVE_OK || code == ABI_ARCHIVE_WARN)
        return describe(tar, entry, member);
    if (code == ABI_ARCHIVE_EOF)
        check_end_mark(tar);
    else if (!ends_unpadded(tar))
        reader_failed(tar->reader, &members->fault);
    return false;
}

// A fault in one member's bytes is the archive's too, since nothing after it can be found.
static size_t read_member(void *state, unsigned char *out, size_t capacity, Fault *fault) {
    TarMembers *tar = state;
    if (capacity > tar->unread)
        capacity = (size_t)tar->unread;
    size_t size = reader_read(tar->reader, out, capacity, &tar->members.fault);
    tar->unread -= size;
    fault_copy(fault, &tar->members.fault);
    return size;
}

static bool tar_open(Members *members, Contents *contents) {
    TarMembers *tar = (TarMembers *)members;
    return contents_open_stream(contents, (Stream){.read = read_member, .state = tar}, tar->size);
}

static void tar_close(Members *members) {
    reader_free(((TarMembers *)members)->reader);
}

static TarMembers *create(Contents *archive) {
    static const MemberFormat format = {tar_next, tar_open, tar_close};
    TarMembers *tar = (TarMembers *)members_create(&format, sizeof *tar);
    tar->reader = reader_create(archive, &tar->members.fault);
    return tar;
}

Members *members_of_tar(Contents *archive) {
    TarMembers *tar = create(archive);
    tar->needs_end_mark = true;
    if (tar->reader) {
        libarchive.archive_read_support_format_tar(tar->reader->archive);
        libarchive.archive_read_support_format_empty(tar->reader->archive);
        reader_open(tar->reader, &tar->members.fault);
    }
    return &tar->members;
}

Members *members_of_cpio(Contents *archive) {
    TarMembers *cpio = create(archive);
    if (cpio->reader) {
        libarchive.archive_read_support_format_cpio(cpio->reader->archive);
        reader_open(cpio->reader, &cpio->members.fault);
    }
    return &cpio->members;
}
