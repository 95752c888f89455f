#include "read/archive/zip_writer.h"

#include "base/text.h"
#include "read/archive/zip_layout.h"

enum { ZIP_OUTPUT_BLOCK_SIZE = 128 << 10 };
// The other flags say how the old contents were packed.
enum { FLAG_UTF8_NAME = 0x800 };
enum { VERSION_WITH_ZIP64 = 45, ENTRY_VERSION_NEEDED = 6 };
// From the version to the size of the name, a local header repeats the directory's entry.
enum { LOCAL_VERSION_NEEDED = 4, LOCAL_PACKED_SIZE = 18, LOCAL_UNPACKED_SIZE = 22 };
// Deflating adds far less than this to what it cannot shrink.
#define LARGEST_WITHOUT_ZIP64 (UINT32_MAX - (64U << 20))

enum { DEFLATE_LEVEL = 6, DEFLATE_MEMORY = 8, DEFLATE_FINISH = 4 };

// What the directory says of a member, apart from what it keeps of the old entry.
typedef struct {
    unsigned method;
    unsigned flags;
    uint32_t crc;
    uint64_t size;
    uint64_t packed_size;
    uint64_t offset;
} WrittenMember;

static bool zip_put(ZipWriter *writer, const void *bytes, size_t size) {
    writer->size += size;
    return file_write_at(writer->output, writer->size - size, bytes, size);
}

static void add_number(Buffer *buffer, uint64_t value, size_t width) {
    unsigned char bytes[sizeof value];
    write_u64(bytes, value);
    buffer_add_bytes(buffer, bytes, width);
}

// A number too large for its field goes into the ZIP64 field, and leaves all ones behind.
static void write_or_widen(unsigned char *field, uint64_t value, Buffer *wide) {
    if (value >= UINT32_MAX) {
        add_number(wide, value, sizeof(uint64_t));
        value = UINT32_MAX;
    }
    write_u32(field, (uint32_t)value);
}

static void add_zip64_field(Buffer *extra, const Buffer *wide) {
    if (wide->size == 0)
        return;
    add_number(extra, FIELD_ZIP64, sizeof(uint16_t));
    add_number(extra, wide->size, sizeof(uint16_t));
    buffer_add_bytes(extra, wide->data, wide->size);
}

static void add_fields_but_zip64(Buffer *extra, const unsigned char *fields, size_t size) {
    while (size >= ZIP_FIELD_HEADER_SIZE) {
        size_t field_size =
            size_min(ZIP_FIELD_HEADER_SIZE + read_u16(fields + ZIP_FIELD_DATA_SIZE), size);
        if (read_u16(fields) != FIELD_ZIP64)
            buffer_add_bytes(extra, fields, field_size);
        fields += field_size;
        size -= field_size;
    }
}

static void fill_directory_entry(unsigned char *entry, const WrittenMember *placed, Buffer *wide) {
    write_u16(entry + ENTRY_METHOD, (uint16_t)placed->method);
    write_u16(entry + ENTRY_FLAGS, (uint16_t)placed->flags);
    write_u32(entry + ENTRY_CRC, placed->crc);
    write_or_widen(entry + ENTRY_UNPACKED_SIZE, placed->size, wide);
    write_or_widen(entry + ENTRY_PACKED_SIZE, placed->packed_size, wide);
    write_or_widen(entry + ENTRY_LOCAL_OFFSET, placed->offset, wide);
    if (wide->size > 0)
        write_u16(entry + ENTRY_VERSION_NEEDED, VERSION_WITH_ZIP64);
}

// `entry` is the old one, which is changed on the way.
static void add_to_directory(ZipWriter *writer, unsigned char *entry, const WrittenMember *placed) {
    size_t name_size = read_u16(entry + ENTRY_NAME_SIZE);
    size_t old_extra_size = read_u16(entry + ENTRY_EXTRA_SIZE);
    const unsigned char *old_extra = entry + ENTRY_SIZE + name_size;
    Buffer wide = {0};
    Buffer extra = {0};
    fill_directory_entry(entry, placed, &wide);
    add_zip64_field(&extra, &wide);
    add_fields_but_zip64(&extra, old_extra, old_extra_size);
    write_u16(entry + ENTRY_EXTRA_SIZE, (uint16_t)extra.size);

    buffer_add_bytes(&writer->directory, entry, ENTRY_SIZE + name_size);
    buffer_add_bytes(&writer->directory, buffer_text(&extra), extra.size);
    buffer_add_bytes(&writer->directory, old_extra + old_extra_size,
                     read_u16(entry + ENTRY_COMMENT_SIZE));
    writer->member_count++;
}

static bool put_blob(ZipWriter *writer, Blob blob) {
    static unsigned char block[ZIP_OUTPUT_BLOCK_SIZE];
    for (uint64_t at = 0; at < blob.size; at += ZIP_OUTPUT_BLOCK_SIZE) {
        size_t size = blob_read_some(blob, at, block, sizeof block);
        if (size == 0 || !zip_put(writer, block, size))
            return false;
    }
    return true;
}

bool zip_writer_copy(ZipWriter *writer, const ZipMember *member) {
    WrittenMember placed = {
        .method = member->method,
        .flags = member->flags,
        .crc = member->crc,
        .size = member->size,
        .packed_size = member->packed.size,
        .offset = writer->size,
    };
    unsigned char *entry = blob_load(member->directory_entry);
    bool ok = entry && put_blob(writer, member->record);
    if (ok)
        add_to_directory(writer, entry, &placed);
    free(entry);
    return ok;
}

static bool put_deflated_input(ZipWriter *writer, const Zlib *zlib, ZlibStream *stream, int flush) {
    static unsigned char block[ZIP_OUTPUT_BLOCK_SIZE];
    do {
        stream->next_out = block;
        stream->avail_out = sizeof block;
        zlib->deflate(stream, flush);
        if (!zip_put(writer, block, sizeof block - stream->avail_out))
            return false;
    } while (stream->avail_out == 0);
    return true;
}

static bool put_contents(ZipWriter *writer, unsigned method, Blob contents, uint32_t *crc) {
    static unsigned char block[ZIP_OUTPUT_BLOCK_SIZE];
    const Zlib *zlib = zlib_load(&(Fault){0});
    ZlibStream stream = {0};
    if (!zlib || zlib->deflateInit2_(&stream, DEFLATE_LEVEL, ZIP_DEFLATED, ABI_ZLIB_RAW_WINDOW,
                                     DEFLATE_MEMORY, 0, "1", sizeof stream) != ABI_ZLIB_OK)
        return false;
    bool ok = true;
    for (uint64_t at = 0; ok && at < contents.size; at += ZIP_OUTPUT_BLOCK_SIZE) {
        size_t size = blob_read_some(contents, at, block, sizeof block);
        *crc = (uint32_t)zlib->crc32(*crc, block, (unsigned)size);
        stream.next_in = block;
        stream.avail_in = (unsigned)size;
        if (size == 0)
            ok = false;
        else if (method == ZIP_STORED)
            ok = zip_put(writer, block, size);
        else
            ok = put_deflated_input(writer, zlib, &stream, 0);
    }
    if (ok && method != ZIP_STORED)
        ok = put_deflated_input(writer, zlib, &stream, DEFLATE_FINISH);
    zlib->deflateEnd(&stream);
    return ok;
}

// Its length depends on the unpacked size alone, so its room is known before the contents are
// packed.
static Buffer local_header(const unsigned char *old_entry, const WrittenMember *placed) {
    unsigned char entry[ENTRY_SIZE];
    memcpy(entry, old_entry, sizeof entry);
    fill_directory_entry(entry, placed, &(Buffer){0});
    unsigned char local[LOCAL_SIZE];
    memcpy(local, LOCAL_SIGNATURE, ZIP_SIGNATURE_SIZE);
    memcpy(local + LOCAL_VERSION_NEEDED, entry + ENTRY_VERSION_NEEDED,
           LOCAL_EXTRA_SIZE - LOCAL_VERSION_NEEDED);

    Buffer wide = {0};
    Buffer extra = {0};
    if (placed->size > LARGEST_WITHOUT_ZIP64) {
        write_u16(local + LOCAL_VERSION_NEEDED, VERSION_WITH_ZIP64);
        write_u32(local + LOCAL_PACKED_SIZE, UINT32_MAX);
        write_u32(local + LOCAL_UNPACKED_SIZE, UINT32_MAX);
        add_number(&wide, placed->size, sizeof(uint64_t));
        add_number(&wide, placed->packed_size, sizeof(uint64_t));
    }
    add_zip64_field(&extra, &wide);
    write_u16(local + LOCAL_EXTRA_SIZE, (uint16_t)extra.size);

    Buffer header = {0};
    buffer_add_bytes(&header, local, sizeof local);
    buffer_add_bytes(&header, old_entry + ENTRY_SIZE, read_u16(entry + ENTRY_NAME_SIZE));
    buffer_add_bytes(&header, buffer_text(&extra), extra.size);
    return header;
}

bool zip_writer_replace(ZipWriter *writer, const ZipMember *member, Blob contents) {
    unsigned char *entry = blob_load(member->directory_entry);
    if (!entry)
        return false;
    WrittenMember placed = {
        .method = member->method == ZIP_STORED ? ZIP_STORED : ZIP_DEFLATED,
        .flags = member->flags & FLAG_UTF8_NAME,
        .size = contents.size,
        .offset = writer->size,
    };
    writer->size += local_header(entry, &placed).size;
    uint64_t packed_start = writer->size;
    bool ok = put_contents(writer, placed.method, contents, &placed.crc);
    if (ok) {
        placed.packed_size = writer->size - packed_start;
        Buffer header = local_header(entry, &placed);
        add_to_directory(writer, entry, &placed);
        ok = file_write_at(writer->output, placed.offset, header.data, header.size);
    }
    free(entry);
    return ok;
}

// Both kinds of end record describe the directory alike, but in numbers of different widths.
static void add_directory_extent(Buffer *end, const ZipWriter *writer, size_t count_width,
                                 size_t size_width) {
    uint64_t numbers[] = {writer->member_count, writer->member_count, writer->directory.size,
                          writer->size};
    size_t widths[] = {count_width, count_width, size_width, size_width};
    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        bool is_too_large = widths[i] < sizeof(uint64_t) && numbers[i] >> (8 * widths[i]) != 0;
        if (is_too_large)
            numbers[i] = UINT64_MAX;
        add_number(end, numbers[i], widths[i]);
    }
}

static void add_zip64_end(Buffer *end, const ZipWriter *writer) {
    buffer_add(end, END64_SIGNATURE);
    add_number(end, END64_SIZE - ZIP_SIGNATURE_SIZE - sizeof(uint64_t), sizeof(uint64_t));
    add_number(end, VERSION_WITH_ZIP64, sizeof(uint16_t)); // made by
    add_number(end, VERSION_WITH_ZIP64, sizeof(uint16_t)); // needed
    add_number(end, 0, 2 * sizeof(uint32_t));              // this disk, and the directory's
    add_directory_extent(end, writer, sizeof(uint64_t), sizeof(uint64_t));

    buffer_add(end, LOCATOR_SIGNATURE);
    add_number(end, 0, sizeof(uint32_t)); // the disk of the record above
    add_number(end, writer->size + writer->directory.size, sizeof(uint64_t));
    add_number(end, 1, sizeof(uint32_t)); // the number of disks
}

bool zip_writer_finish(ZipWriter *writer) {
    Buffer end = {0};
    if (writer->member_count >= UINT16_MAX || writer->size + writer->directory.size >= UINT32_MAX)
        add_zip64_end(&end, writer);
    buffer_add(&end, END_SIGNATURE);
    add_number(&end, 0, 2 * sizeof(uint16_t)); // this disk, and the directory's
    add_directory_extent(&end, writer, sizeof(uint16_t), sizeof(uint32_t));
    add_number(&end, 0, sizeof(uint16_t)); // the size of the comment
    return zip_put(writer, writer->directory.data, writer->directory.size) &&
           zip_put(writer, end.data, end.size);
}
