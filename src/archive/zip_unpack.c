// Unpacks the stored and deflated members of a ZIP archive, with the system's zlib.
#include "archive/decompress.h"
#include "archive/zip.h"
#include "archive/zlib.h"
#include "base/arena.h"

enum { BLOCK_SIZE = 128 << 10, FIRST_BLOCK_SIZE = 1 << 10 };

typedef struct {
    const Zlib *zlib;
    ZipMember member;
    ZlibStream stream;
    uint64_t packed_read;
    uint64_t unpacked;
    unsigned long crc;
    unsigned char input[];
} Unpacker;

// Of most members only the start is looked at, so the first block is small.
static bool refill(Unpacker *unpacker) {
    size_t block_size = BLOCK_SIZE;
    if (unpacker->packed_read == 0)
        block_size = FIRST_BLOCK_SIZE;
    Blob packed = unpacker->member.packed;
    size_t size = size_at_most(packed.size - unpacker->packed_read, block_size);
    if (!blob_read(packed, unpacker->packed_read, unpacker->input, size))
        return false;
    unpacker->packed_read += size;
    unpacker->stream.next_in = unpacker->input;
    unpacker->stream.avail_in = (unsigned)size;
    return true;
}

static bool inflate_exactly(Unpacker *unpacker, unsigned char *out, size_t size) {
    ZlibStream *stream = &unpacker->stream;
    stream->next_out = out;
    stream->avail_out = (unsigned)size;
    int code = ABI_ZLIB_OK;
    while (stream->avail_out > 0 && code == ABI_ZLIB_OK) {
        if (stream->avail_in == 0 && !refill(unpacker))
            return false;
        code = unpacker->zlib->inflate(stream, 0);
    }
    return stream->avail_out == 0;
}

static bool unpack_exactly(Unpacker *unpacker, unsigned char *out, size_t size) {
    if (unpacker->member.method == ZIP_STORED)
        return blob_read(unpacker->member.packed, unpacker->unpacked, out, size);
    return inflate_exactly(unpacker, out, size);
}

static size_t unpacker_read(void *state, unsigned char *out, size_t capacity, Fault *fault) {
    Unpacker *unpacker = state;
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
    Unpacker *unpacker = state;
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
    size_t input_size = size_at_most(member->packed.size, BLOCK_SIZE);
    Unpacker *unpacker = heap_resize(NULL, sizeof *unpacker + input_size);
    *unpacker = (Unpacker){.zlib = zlib, .member = *member};
    int code = zlib->inflateInit2_(&unpacker->stream, ABI_ZLIB_RAW_WINDOW, "1", sizeof(ZlibStream));
    if (code != ABI_ZLIB_OK) {
        free(unpacker);
        return fault_set(&contents->fault, FAULT_MACHINE, "zlib would not start", NULL);
    }
    Stream stream = {.read = unpacker_read, .close = unpacker_close, .state = unpacker};
    return contents_open_stream(contents, stream, member->size);
}
