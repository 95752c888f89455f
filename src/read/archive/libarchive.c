
#include <inttypes.h>

#include "base/arena.h"
#include "os/env.h"
#include "os/folder.h"
#include "os/library.h"
#include "os/path.h"
#include "os/process.h"
#include "read/archive/libarchive_abi.h"
#include "read/archive/members.h"

enum { READER_BLOCK_SIZE = 128 << 10 };
enum { TAR_BLOCK_SIZE = 512, LONGEST_TAR_NAME = 4096 };

typedef struct {
    LIBARCHIVE_FUNCTIONS(LIBRARY_FIELD)
} Libarchive;

typedef struct {
    struct archive *archive;
    Contents *source;
    bool source_ended;
    size_t block_size; // how much of the block the last read filled
    unsigned char block[READER_BLOCK_SIZE];
} ArchiveReader;

typedef int EnableCodec(struct archive *archive);

// Its functions may be called once a reader has been created.
static Libarchive libarchive;
static const char *libarchive_load_error;
static VEC(EnableCodec *) built_in_codecs;

// For a codec that it was built without, libarchive offers to run a program, and says so with a
// warning. By then the codec is enabled, so each is tried on a reader that is thrown away.
// Before 3.3.3 it has no function for zstd.
static void find_built_in_codecs(void) {
    EnableCodec *codecs[] = {
        libarchive.archive_read_support_filter_gzip,  libarchive.archive_read_support_filter_zstd,
        libarchive.archive_read_support_filter_xz,    libarchive.archive_read_support_filter_lzma,
        libarchive.archive_read_support_filter_bzip2, libarchive.archive_read_support_filter_rpm,
    };
    struct archive *trial = libarchive.archive_read_new();
    for (size_t i = 0; trial && i < COUNT_OF(codecs); i++)
        if (codecs[i] && codecs[i](trial) == ABI_ARCHIVE_OK)
            VEC_PUSH(built_in_codecs, codecs[i]);
    libarchive.archive_read_free(trial);
}

// The loader does not search an active conda environment, and older builds there have higher
// numbers.
static void *open_libarchive(const char *name) {
    void *library = library_open(name, &libarchive_load_error);
    const char *prefix = env_get("CONDA_PREFIX");
    if (library || !prefix)
        return library;
    Strings paths = folder_find(path_join(prefix, "lib"), "libarchive.so.");
    const char *ignored;
    if (paths.count)
        library = library_open(paths.items[0], &ignored);
    return library;
}

static void load_libarchive(void) {
    Libarchive *api = &libarchive;
    const LibrarySymbol symbols[] = {LIBARCHIVE_FUNCTIONS(LIBRARY_SYMBOL)};
    const char *name = system_kind() == SYSTEM_WINDOWS ? "archive.dll" : "libarchive.so.13";
    void *library = open_libarchive(name);
    if (!library)
        return;
    libarchive_load_error = NULL;
    const char *missing = library_bind(library, symbols, COUNT_OF(symbols));
    if (missing)
        libarchive_load_error = text_format("%s is too old to have %s", name, missing);
    else
        find_built_in_codecs();
}

static const char *how_to_install_libarchive(void) {
    if (system_kind() == SYSTEM_WINDOWS)
        return "install libarchive (conda, vcpkg), and put the folder of its archive.dll on PATH";
    return "install libarchive13 (Debian, Ubuntu) or libarchive (RHEL, Fedora, conda)";
}

// NULL when the library is missing. Enable the formats and the codecs, then open it.
static ArchiveReader *reader_create(Contents *source, Fault *fault) {
    static bool tried;
    arena_load_once(&tried, load_libarchive);
    if (libarchive_load_error) {
        fault_set(fault, FAULT_LACKS_LIBRARY,
                  text_format("cannot be unpacked without libarchive: %s", libarchive_load_error),
                  how_to_install_libarchive());
        return NULL;
    }
    struct archive *archive = libarchive.archive_read_new();
    if (!archive) {
        fault_set(fault, FAULT_MACHINE, "libarchive would not start", NULL);
        return NULL;
    }
    ArchiveReader *reader = heap_resize(NULL, sizeof *reader);
    reader->archive = archive;
    reader->source = source;
    reader->source_ended = false;
    reader->block_size = 0;
    return reader;
}

static ptrdiff_t read_archive_block(struct archive *archive, void *state, const void **block) {
    (void)archive;
    ArchiveReader *reader = state;
    size_t size = contents_read(reader->source, reader->block, sizeof reader->block);
    *block = reader->block;
    reader->block_size = size;
    if (size > 0)
        return (ptrdiff_t)size;
    if (reader->source->fault.kind != FAULT_NONE)
        return -1;
    reader->source_ended = true;
    return 0;
}

static int64_t skip_archive_bytes(struct archive *archive, void *state, int64_t size) {
    (void)archive;
    ArchiveReader *reader = state;
    uint64_t skipped = contents_skip(reader->source, (uint64_t)size);
    if (skipped > 0)
        reader->block_size = 0;
    return (int64_t)skipped;
}

// Records why the last call of the library failed, and returns false.
static bool reader_failed(const ArchiveReader *reader, Fault *fault) {
    if (reader->source->fault.kind != FAULT_NONE)
        return fault_copy(fault, &reader->source->fault);
    if (reader->source_ended) {
        return fault_damaged(fault, text_format("damaged at offset %" PRIu64
                                                ": it ends early; the file may be cut short",
                                                reader->source->position));
    }
    const char *cause = libarchive.archive_error_string(reader->archive);
    // libarchive has no option that would raise zstd's limit.
    if (cause && strstr(cause, "requires too much memory"))
        return fault_past_limit(fault, "it was packed with a zstd window of more than 128 MiB");
    if (cause && text_find_nocase(cause, "memory"))
        return fault_set(fault, FAULT_MACHINE, text_format("cannot unpack it: %s", cause),
                         "allow the process more memory, or unpack it and check the result");
    return fault_damaged(fault, text_format("damaged before offset %" PRIu64 ": %s",
                                            reader->source->position,
                                            text_or(cause, "its packed data is wrong")));
}

static bool reader_open(ArchiveReader *reader, Fault *fault) {
    libarchive.archive_read_set_callback_data(reader->archive, reader);
    libarchive.archive_read_set_read_callback(reader->archive, read_archive_block);
    libarchive.archive_read_set_skip_callback(reader->archive, skip_archive_bytes);
    if (libarchive.archive_read_open1(reader->archive) != ABI_ARCHIVE_OK)
        return reader_failed(reader, fault);
    return true;
}

static void reader_free(ArchiveReader *reader) {
    if (!reader)
        return;
    libarchive.archive_read_free(reader->archive);
    free(reader);
}

// Reads on in the current entry. Fewer bytes than `capacity` mean its end, or a fault.
static size_t reader_read(ArchiveReader *reader, unsigned char *out, size_t capacity,
                          Fault *fault) {
    size_t size = 0;
    while (size < capacity) {
        ptrdiff_t got = libarchive.archive_read_data(reader->archive, out + size, capacity - size);
        if (got < 0)
            reader_failed(reader, fault);
        if (got <= 0)
            break;
        size += (size_t)got;
    }
    return size;
}

// libarchive stops at an end mark, and says nothing of what follows it.
static void reader_expect_end(ArchiveReader *reader, Fault *fault) {
    enum { INPUT_FILTER = -1 };
    uint64_t taken = (uint64_t)libarchive.archive_filter_bytes(reader->archive, INPUT_FILTER);
    size_t unused = size_at_most(reader->source->position - taken, reader->block_size);
    contents_expect_end(reader->source, reader->block + reader->block_size - unused, unused, fault);
}

static size_t read_zip_record(void *state, unsigned char *out, size_t capacity, Fault *fault) {
    return reader_read(state, out, capacity, fault);
}

static size_t read_unpacked(void *state, unsigned char *out, size_t capacity, Fault *fault) {
    size_t size = reader_read(state, out, capacity, fault);
    if (size < capacity)
        reader_expect_end(state, fault);
    return size;
}

static void close_unpacked(void *state) {
    reader_free(state);
}

static int go_to_first_entry(ArchiveReader *reader) {
    struct archive_entry *entry = NULL;
    return libarchive.archive_read_next_header(reader->archive, &entry);
}

bool decompress(Contents *packed, Contents *unpacked) {
    *unpacked = (Contents){0};
    ArchiveReader *reader = reader_create(packed, &unpacked->fault);
    if (!reader)
        return false;
    Stream stream = {.read = read_unpacked, .close = close_unpacked, .state = reader};
    unpacked->stream = stream;
    FOR_EACH (enable, built_in_codecs)
        (*enable)(reader->archive);
    libarchive.archive_read_support_format_raw(reader->archive);
    libarchive.archive_read_support_format_empty(reader->archive);
    if (!reader_open(reader, &unpacked->fault))
        return false;
    if (libarchive.archive_filter_code(reader->archive, 0) == ABI_ARCHIVE_FILTER_NONE)
        return fault_set(&unpacked->fault, FAULT_NOT_OPENED,
                         "not opened: libarchive does not know its compression",
                         "if the file is whole, install a libarchive that has that codec");
    int code = go_to_first_entry(reader);
    if (code == ABI_ARCHIVE_EOF) {
        contents_close(unpacked);
        return contents_open_blob(unpacked, blob_in_memory("", 0));
    }
    if (code != ABI_ARCHIVE_OK)
        return reader_failed(reader, &unpacked->fault);
    return contents_open_stream(unpacked, stream, CONTENTS_SIZE_UNKNOWN);
}

static void close_zip_record(void *state) {
    ArchiveReader *reader = state;
    free(reader->source);
    reader_free(reader);
}

bool decompress_zip_record(Blob record, uint64_t size, Contents *unpacked) {
    *unpacked = (Contents){0};
    Contents *packed = heap_resize(NULL, sizeof *packed);
    contents_open_blob(packed, record);
    ArchiveReader *reader = reader_create(packed, &unpacked->fault);
    if (!reader) {
        free(packed);
        return false;
    }
    Stream stream = {.read = read_zip_record, .close = close_zip_record, .state = reader};
    unpacked->stream = stream;
    libarchive.archive_read_support_format_zip_streamable(reader->archive);
    if (!reader_open(reader, &unpacked->fault))
        return false;
    int code = go_to_first_entry(reader);
    if (code != ABI_ARCHIVE_OK && code != ABI_ARCHIVE_WARN)
        return reader_failed(reader, &unpacked->fault);
    return contents_open_stream(unpacked, stream, size);
}

// The members of a tar archive, or of the cpio archive in an RPM package, read by libarchive.

typedef struct {
    Members members;
    ArchiveReader *reader;
    bool needs_end_mark;
    uint64_t size;     // of the current member
    uint64_t unread;   // how much of it has not been read
    uint64_t data_end; // where in the archive it ends
} TarMembers;

static MemberKind tar_member_kind(struct archive_entry *entry) {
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
    return libarchive.archive_entry_hardlink(entry) ? MEMBER_FILE : MEMBER_SPECIAL;
}

static const char *without_leading_marks(const char *name) {
    while (name[0] == '/' || text_starts(name, "./"))
        name++;
    return name;
}

static bool describe_tar_member(TarMembers *tar, struct archive_entry *entry, Member *member) {
    const char *name = libarchive.archive_entry_pathname(entry);
    if (!name)
        return fault_damaged(&tar->members.fault, "damaged: one of its members has no name");
    member->name = without_leading_marks(name);
    member->kind = tar_member_kind(entry);
    if (member->kind == MEMBER_LINK)
        member->target = text_or(libarchive.archive_entry_symlink(entry), "");
    if (member->kind == MEMBER_HARD_LINK)
        member->target = without_leading_marks(libarchive.archive_entry_hardlink(entry));
    if (strlen(member->name) > LONGEST_TAR_NAME ||
        strlen(text_or(member->target, "")) > LONGEST_TAR_NAME)
        return fault_past_limit(&tar->members.fault, "a member's path is longer than 4,096 bytes");
    tar->size = (uint64_t)libarchive.archive_entry_size(entry);
    bool must_be_unpacked =
        tar->reader->source->stream.read && !libarchive.archive_entry_sparse_count(entry);
    if (must_be_unpacked && tar->size > LONGEST_STREAM)
        return fault_past_limit(&tar->members.fault, "it unpacks to more than 512 GiB");
    tar->unread = tar->size;
    tar->data_end = (uint64_t)libarchive.archive_filter_bytes(tar->reader->archive, 0) + tar->size;
    return true;
}

static void report_no_end_mark(TarMembers *tar) {
    const char *message = text_format("damaged at offset %" PRIu64
                                      ": the archive has no end mark; it may be cut short",
                                      tar->reader->source->position);
    fault_set(&tar->members.fault, FAULT_NO_END_MARK, message, "save or download it again");
}

// libarchive takes the end of its input for the end of the archive, wherever a member ends there.
static void check_end_mark(TarMembers *tar) {
    struct archive *archive = tar->reader->archive;
    int64_t end = libarchive.archive_filter_bytes(archive, 0);
    if (tar->needs_end_mark && end <= libarchive.archive_read_header_position(archive))
        report_no_end_mark(tar);
    else
        reader_expect_end(tar->reader, &tar->members.fault);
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
        return describe_tar_member(tar, entry, member);
    if (code == ABI_ARCHIVE_EOF)
        check_end_mark(tar);
    else if (ends_unpadded(tar))
        report_no_end_mark(tar);
    else
        reader_failed(tar->reader, &members->fault);
    return false;
}

// A fault in one member's bytes is the archive's too, since nothing after it can be found.
static size_t read_tar_member(void *state, unsigned char *out, size_t capacity, Fault *fault) {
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
    return contents_open_stream(contents, (Stream){.read = read_tar_member, .state = tar},
                                tar->size);
}

static void tar_close(Members *members) {
    reader_free(((TarMembers *)members)->reader);
}

static TarMembers *create_tar_members(Contents *archive) {
    static const MemberFormat format = {tar_next, tar_open, tar_close};
    TarMembers *tar = (TarMembers *)members_create(&format, sizeof *tar);
    tar->reader = reader_create(archive, &tar->members.fault);
    return tar;
}

Members *members_of_tar(Contents *archive) {
    TarMembers *tar = create_tar_members(archive);
    tar->needs_end_mark = true;
    if (tar->reader) {
        libarchive.archive_read_support_format_tar(tar->reader->archive);
        libarchive.archive_read_support_format_empty(tar->reader->archive);
        reader_open(tar->reader, &tar->members.fault);
    }
    return &tar->members;
}

Members *members_of_cpio(Contents *archive) {
    TarMembers *cpio = create_tar_members(archive);
    if (cpio->reader) {
        libarchive.archive_read_support_format_cpio(cpio->reader->archive);
        reader_open(cpio->reader, &cpio->members.fault);
    }
    return &cpio->members;
}
