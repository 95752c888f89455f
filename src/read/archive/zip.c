#include "read/archive/zip.h"

#include "base/arena.h"
#include "base/text.h"
#include "read/archive/members.h"
#include "read/archive/zip_layout.h"

enum { ZIP_INPUT_BLOCK_SIZE = 128 << 10, ZIP_FIRST_BLOCK_SIZE = 1 << 10 };

typedef struct {
    uint64_t next_entry;
    uint64_t entries_left;
    uint64_t size;
    uint64_t stub_size; // to be added to every offset
    uint64_t end;       // of the end record and its comment
} ZipDirectory;

typedef struct {
    Members members;
    Blob archive;
    ZipDirectory directory;
    uint64_t packed_total;
    ZipMember current;
    char name[ZIP_LONGEST_TEXT + 1];
} ZipMembers;

// The numbers that ZIP64 widens, in the order in which it stores them.
typedef struct {
    uint64_t unpacked_size;
    uint64_t packed_size;
    uint64_t local_offset;
} ZipExtent;

static bool read_zip_signed_record(Blob archive, uint64_t offset, const char *signature,
                                   unsigned char *record, size_t size) {
    return blob_read(archive, offset, record, size) &&
           memcmp(record, signature, ZIP_SIGNATURE_SIZE) == 0;
}

// The end record is the last thing in the archive, but for a comment.
static bool find_zip_end(Blob archive, uint64_t *offset) {
    uint64_t tail_start = 0;
    if (archive.size > END_SIZE + ZIP_LONGEST_TEXT)
        tail_start = archive.size - END_SIZE - ZIP_LONGEST_TEXT;
    Blob tail = archive;
    blob_slice(archive, tail_start, archive.size - tail_start, &tail);
    unsigned char *bytes = blob_load(tail);
    if (!bytes)
        return false;
    uint64_t end = tail.size;
    while (end >= END_SIZE &&
           memcmp(bytes + end - END_SIZE, END_SIGNATURE, ZIP_SIGNATURE_SIZE) != 0)
        end--;
    free(bytes);
    *offset = tail_start + end - END_SIZE;
    return end >= END_SIZE;
}

// An archive that was appended to a stub may still count its offsets from its own start. The
// directory ends where the end records begin, which tells by how much they are off.
static void allow_for_stub(Blob archive, ZipDirectory *directory, uint64_t end_offset) {
    unsigned char entry[ENTRY_SIZE];
    uint64_t start = end_offset - directory->size;
    if (start > directory->next_entry &&
        read_zip_signed_record(archive, start, ENTRY_SIGNATURE, entry, sizeof entry)) {
        directory->stub_size = start - directory->next_entry;
        directory->next_entry = start;
    }
}

static bool read_directory64(Blob archive, uint64_t end64_offset, ZipDirectory *directory) {
    unsigned char end64[END64_SIZE];
    if (!read_zip_signed_record(archive, end64_offset, END64_SIGNATURE, end64, sizeof end64))
        return false;
    directory->next_entry = read_u64(end64 + END64_DIRECTORY_OFFSET);
    directory->size = read_u64(end64 + END64_DIRECTORY_SIZE);
    directory->entries_left = read_u64(end64 + END64_COUNT);
    allow_for_stub(archive, directory, end64_offset);
    return true;
}

static bool find_zip_directory(Blob archive, ZipDirectory *directory, Fault *fault) {
    uint64_t end_offset = 0;
    unsigned char end[END_SIZE];
    if (!find_zip_end(archive, &end_offset) || !blob_read(archive, end_offset, end, sizeof end))
        return fault_damaged_at(fault, archive, archive.size,
                                "the ZIP directory is missing; the file may be cut short");
    directory->end = end_offset + END_SIZE + read_u16(end + END_SIZE - sizeof(uint16_t));
    uint64_t locator_offset = end_offset - LOCATOR_SIZE;
    unsigned char locator[LOCATOR_SIZE];
    if (read_zip_signed_record(archive, locator_offset, LOCATOR_SIGNATURE, locator,
                               sizeof locator)) {
        if (read_directory64(archive, read_u64(locator + LOCATOR_END64_OFFSET), directory) ||
            read_directory64(archive, locator_offset - END64_SIZE, directory))
            return true;
        return fault_damaged_at(fault, archive, locator_offset,
                                "the ZIP64 directory is not where the file says");
    }
    directory->next_entry = read_u32(end + END_DIRECTORY_OFFSET);
    directory->size = read_u32(end + END_DIRECTORY_SIZE);
    directory->entries_left = read_u16(end + END_COUNT);
    allow_for_stub(archive, directory, end_offset);
    return true;
}

bool zip_is_at_end(Blob file) {
    ZipDirectory directory = {0};
    Fault fault = {0};
    unsigned char entry[ENTRY_SIZE];
    return find_zip_directory(file, &directory, &fault) &&
           read_zip_signed_record(file, directory.next_entry, ENTRY_SIGNATURE, entry, sizeof entry);
}

static bool find_zip64_field(Blob extra, Blob *field) {
    uint64_t at = 0;
    unsigned char header[ZIP_FIELD_HEADER_SIZE];
    while (blob_read(extra, at, header, sizeof header)) {
        uint64_t size = read_u16(header + ZIP_FIELD_DATA_SIZE);
        if (read_u16(header) == FIELD_ZIP64)
            return blob_slice(extra, at + sizeof header, size, field);
        at += sizeof header + size;
    }
    return false;
}

// The ZIP64 field holds only those numbers that did not fit in the entry.
static ZipExtent read_extent(const unsigned char *entry, Blob extra) {
    ZipExtent extent = {
        .unpacked_size = read_u32(entry + ENTRY_UNPACKED_SIZE),
        .packed_size = read_u32(entry + ENTRY_PACKED_SIZE),
        .local_offset = read_u32(entry + ENTRY_LOCAL_OFFSET),
    };
    Blob field;
    if (!find_zip64_field(extra, &field))
        return extent;
    uint64_t *numbers[] = {&extent.unpacked_size, &extent.packed_size, &extent.local_offset};
    uint64_t at = 0;
    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        unsigned char wide[sizeof(uint64_t)];
        if (*numbers[i] == UINT32_MAX && blob_read(field, at, wide, sizeof wide)) {
            *numbers[i] = read_u64(wide);
            at += sizeof wide;
        }
    }
    return extent;
}

// A writer that cannot seek puts the checksum and the sizes after the packed bytes.
static uint64_t descriptor_size(const ZipMembers *zip, uint64_t offset, Blob local_extra) {
    const ZipMember *member = &zip->current;
    if (!(member->flags & ZIP_FLAG_DESCRIPTOR))
        return 0;
    uint64_t size = DESCRIPTOR_SIZE;
    Blob field;
    if (find_zip64_field(local_extra, &field) || member->size >= UINT32_MAX)
        size = DESCRIPTOR64_SIZE;
    unsigned char signature[ZIP_SIGNATURE_SIZE];
    if (read_zip_signed_record(zip->archive, offset, DESCRIPTOR_SIGNATURE, signature,
                               sizeof signature))
        size += sizeof signature;
    return size;
}

static bool locate_record(ZipMembers *zip, ZipExtent extent) {
    ZipMember *member = &zip->current;
    unsigned char local[LOCAL_SIZE];
    if (!read_zip_signed_record(zip->archive, extent.local_offset, LOCAL_SIGNATURE, local,
                                sizeof local))
        return false;
    uint64_t extra_offset = extent.local_offset + LOCAL_SIZE + read_u16(local + LOCAL_NAME_SIZE);
    Blob extra;
    if (!blob_slice(zip->archive, extra_offset, read_u16(local + LOCAL_EXTRA_SIZE), &extra))
        return false;
    uint64_t packed_offset = extra_offset + extra.size;
    if (!blob_slice(zip->archive, packed_offset, extent.packed_size, &member->packed))
        return false;
    uint64_t end = packed_offset + extent.packed_size;
    end += descriptor_size(zip, end, extra);
    if (!blob_slice(zip->archive, extent.local_offset, end - extent.local_offset, &member->record))
        return false;
    // Members that share their bytes are how a small file is made to unpack without end.
    zip->packed_total += extent.packed_size;
    return zip->packed_total <= zip->archive.size;
}

static bool read_zip_entry(ZipMembers *zip, ZipExtent *extent) {
    uint64_t offset = zip->directory.next_entry;
    unsigned char entry[ENTRY_SIZE];
    if (!read_zip_signed_record(zip->archive, offset, ENTRY_SIGNATURE, entry, sizeof entry))
        return false;
    size_t name_size = read_u16(entry + ENTRY_NAME_SIZE);
    size_t extra_size = read_u16(entry + ENTRY_EXTRA_SIZE);
    size_t whole_size = ENTRY_SIZE + name_size + extra_size + read_u16(entry + ENTRY_COMMENT_SIZE);
    Blob whole;
    Blob extra;
    if (!blob_slice(zip->archive, offset, whole_size, &whole) ||
        !blob_slice(whole, ENTRY_SIZE + name_size, extra_size, &extra) ||
        !blob_read(whole, ENTRY_SIZE, zip->name, name_size))
        return false;
    zip->name[name_size] = '\0';
    *extent = read_extent(entry, extra);
    extent->local_offset += zip->directory.stub_size;
    zip->current = (ZipMember){
        .method = read_u16(entry + ENTRY_METHOD),
        .flags = read_u16(entry + ENTRY_FLAGS),
        .crc = read_u32(entry + ENTRY_CRC),
        .size = extent->unpacked_size,
        .directory_entry = whole,
    };
    return true;
}

// Old writers let the count wrap at 65,536, and Python and Java go by the entries themselves.
static bool has_more_entries(const ZipMembers *zip) {
    unsigned char signature[ZIP_SIGNATURE_SIZE];
    return zip->directory.entries_left > 0 ||
           read_zip_signed_record(zip->archive, zip->directory.next_entry, ENTRY_SIGNATURE,
                                  signature, sizeof signature);
}

static bool zip_next(Members *members, Member *member) {
    ZipMembers *zip = (ZipMembers *)members;
    if (!has_more_entries(zip))
        return false;
    uint64_t offset = zip->directory.next_entry;
    ZipExtent extent;
    if (!read_zip_entry(zip, &extent))
        return fault_damaged_at(&members->fault, zip->archive, offset,
                                "expected an entry of the ZIP directory");
    if (!locate_record(zip, extent)) {
        const char *what = text_format("the ZIP member %s is not where the directory says",
                                       text_excerpt(zip->name));
        return fault_damaged_at(&members->fault, zip->archive, offset, what);
    }
    zip->directory.next_entry += zip->current.directory_entry.size;
    if (zip->directory.entries_left > 0)
        zip->directory.entries_left--;
    *member = (Member){.name = zip->name, .kind = MEMBER_FILE};
    if (zip->current.size == 0 && text_ends(zip->name, "/"))
        member->kind = MEMBER_FOLDER;
    return true;
}

const ZipMember *zip_member(const Members *members) {
    return &((const ZipMembers *)members)->current;
}

static bool zip_open(Members *members, Contents *contents) {
    return zip_unpack(zip_member(members), contents);
}

// A program or a script may stand before an archive, and a signature after that. An archive that
// starts as one must be all of the file.
static void check_zip_is_alone(Blob archive, const ZipDirectory *directory, Fault *fault) {
    unsigned char start[ZIP_SIGNATURE_SIZE];
    if (!read_zip_signed_record(archive, 0, LOCAL_SIGNATURE, start, sizeof start))
        return;
    if (directory->stub_size > 0) {
        fault_damaged_at(fault, archive, directory->stub_size,
                         "a second ZIP archive starts here, and hides the first");
    } else if (directory->end < archive.size) {
        Contents rest;
        contents_open_blob(&rest, archive);
        contents_skip(&rest, directory->end);
        contents_expect_end(&rest, NULL, 0, fault);
    }
}

Members *members_of_zip(Blob archive) {
    static const MemberFormat format = {.next = zip_next, .open = zip_open};
    ZipMembers *zip = (ZipMembers *)members_create(&format, sizeof *zip);
    zip->archive = archive;
    Fault *fault = &zip->members.fault;
    if (zlib_load(fault) && find_zip_directory(archive, &zip->directory, fault))
        check_zip_is_alone(archive, &zip->directory, fault);
    return &zip->members;
}

// Unpacks the stored and deflated members of a ZIP archive, with the system's zlib.

typedef struct {
    const Zlib *zlib;
    ZipMember member;
    ZlibStream stream;
    uint64_t packed_read;
    uint64_t unpacked;
    unsigned long crc;
    unsigned char input[];
} ZipUnpacker;

// Of most members only the start is looked at, so the first block is small.
static bool refill_zip_input(ZipUnpacker *unpacker) {
    size_t block_size = unpacker->packed_read == 0 ? ZIP_FIRST_BLOCK_SIZE : ZIP_INPUT_BLOCK_SIZE;
    Blob packed = unpacker->member.packed;
    size_t size = size_at_most(packed.size - unpacker->packed_read, block_size);
    if (!blob_read(packed, unpacker->packed_read, unpacker->input, size))
        return false;
    unpacker->packed_read += size;
    unpacker->stream.next_in = unpacker->input;
    unpacker->stream.avail_in = (unsigned)size;
    return true;
}

static bool inflate_exactly(ZipUnpacker *unpacker, unsigned char *out, size_t size) {
    ZlibStream *stream = &unpacker->stream;
    stream->next_out = out;
    stream->avail_out = (unsigned)size;
    int code = ABI_ZLIB_OK;
    while (stream->avail_out > 0 && code == ABI_ZLIB_OK) {
        if (stream->avail_in == 0 && !refill_zip_input(unpacker))
            return false;
        code = unpacker->zlib->inflate(stream, 0);
    }
    return stream->avail_out == 0;
}

static bool unpack_exactly(ZipUnpacker *unpacker, unsigned char *out, size_t size) {
    if (unpacker->member.method == ZIP_STORED)
        return blob_read(unpacker->member.packed, unpacker->unpacked, out, size);
    return inflate_exactly(unpacker, out, size);
}

static size_t unpacker_read(void *state, unsigned char *out, size_t capacity, Fault *fault) {
    ZipUnpacker *unpacker = state;
    const ZipMember *member = &unpacker->member;
    size_t size = size_at_most(member->size - unpacker->unpacked, capacity);
    if (!unpack_exactly(unpacker, out, size)) {
        fault_damaged_at(fault, member->packed, unpacker->stream.total_in,
                         "the member's packed data is wrong");
        return 0;
    }
    unpacker->unpacked += size;
    unpacker->crc = unpacker->zlib->crc32(unpacker->crc, out, (unsigned)size);
    if (unpacker->unpacked == member->size && unpacker->crc != member->crc)
        fault_damaged_at(fault, member->packed, 0, "the member does not match its checksum");
    return size;
}

static void unpacker_close(void *state) {
    ZipUnpacker *unpacker = state;
    unpacker->zlib->inflateEnd(&unpacker->stream);
    free(unpacker);
}

static bool unpack_by_other_method(const ZipMember *member, Contents *contents) {
    switch (member->method) {
    case ZIP_BZIP2:
    case ZIP_LZMA:
    case ZIP_ZSTD:
    case ZIP_XZ:
        return decompress_zip_record(member->record, member->size, contents);
    default:
        return fault_set(&contents->fault, FAULT_NOT_OPENED,
                         text_format("not opened: it is packed by ZIP method %u", member->method),
                         "unpack it, and check the folder");
    }
}

bool zip_unpack(const ZipMember *member, Contents *contents) {
    *contents = (Contents){0};
    if (member->size == 0)
        return contents_open_blob(contents, blob_in_memory("", 0));
    if (member->flags & ZIP_FLAG_ENCRYPTED)
        return fault_set(&contents->fault, FAULT_NOT_OPENED, "not opened: it is encrypted",
                         "unpack it, and check the folder");
    if (member->method != ZIP_STORED && member->method != ZIP_DEFLATED)
        return unpack_by_other_method(member, contents);

    const Zlib *zlib = zlib_load(&contents->fault);
    if (!zlib)
        return false;
    size_t input_size = size_at_most(member->packed.size, ZIP_INPUT_BLOCK_SIZE);
    ZipUnpacker *unpacker = heap_resize(NULL, sizeof *unpacker + input_size);
    *unpacker = (ZipUnpacker){.zlib = zlib, .member = *member};
    int code = zlib->inflateInit2_(&unpacker->stream, ABI_ZLIB_RAW_WINDOW, "1", sizeof(ZlibStream));
    if (code != ABI_ZLIB_OK) {
        free(unpacker);
        return fault_set(&contents->fault, FAULT_MACHINE, "zlib would not start", NULL);
    }
    Stream stream = {.read = unpacker_read, .close = unpacker_close, .state = unpacker};
    return contents_open_stream(contents, stream, member->size);
}
