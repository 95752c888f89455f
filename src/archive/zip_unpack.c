// Unpacks the stored and deflated members of a ZIP archive, with the system's zlib.
#include "archive/zip.h"
#include "base/arena.h"
#include "binary/compression_abi.h"
#include "os/library.h"

enum { BLOCK_SIZE = 128 << 10, FIRST_BLOCK_SIZE = 1 << 10 };

typedef struct {
    ZLIB_FUNCTIONS(LIBRARY_FIELD)
} Zlib;

static Zlib zlib;
static const char *zlib_error;

static void load_zlib(void) {
    Zlib *api = &zlib;
    const LibrarySymbol symbols[] = {ZLIB_FUNCTIONS(LIBRARY_SYMBOL)};
    void *library = library_open("libz.so.1", &zlib_error);
    if (library && library_bind(library, symbols, COUNT_OF(symbols)))
        zlib_error = "libz.so.1 lacks a symbol";
}

bool zip_can_unpack(Fault *fault) {
    static bool tried;
    arena_load_once(&tried, load_zlib);
    if (!zlib_error)
        return true;
    const char *message = text_format("cannot be unpacked without zlib: %s", zlib_error);
    return fault_set(fault, FAULT_MACHINE, message, NULL);
}

typedef struct {
    ZipMember member;
    ZlibStream stream;
    uint64_t packed_read;
    uint64_t unpacked;
    unsigned long crc;
    unsigned char input[];
} Unpacker;

static size_t at_most(uint64_t size, size_t limit) {
    if (size > limit)
        return limit;
    return (size_t)size;
}

// Of most members only the start is looked at, so the first block is small.
static bool refill(Unpacker *unpacker) {
    size_t block_size = BLOCK_SIZE;
    if (unpacker->packed_read == 0)
        block_size = FIRST_BLOCK_SIZE;
    Blob packed = unpacker->member.packed;
    size_t size = at_most(packed.size - unpacker->packed_read, block_size);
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
        code = zlib.inflate(stream, 0);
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
    size_t size = at_most(member->size - unpacker->unpacked, capacity);
    if (!unpack_exactly(unpacker, out, size)) {
        fault_damaged_at(fault, member->packed, unpacker->stream.total_in,
                         "the member's packed data is wrong");
        return 0;
    }
    unpacker->unpacked += size;
    unpacker->crc = zlib.crc32(unpacker->crc, out, (unsigned)size);
    if (unpacker->unpacked == member->size && unpacker->crc != member->crc)
        fault_damaged_at(fault, member->packed, 0, "the member does not match its checksum");
    return size;
}

static void unpacker_close(void *state) {
    Unpacker *unpacker = state;
    zlib.inflateEnd(&unpacker->stream);
    free(unpacker);
}

bool zip_unpack(const ZipMember *member, Contents *contents) {
    *contents = (Contents){0};
    if (member->size == 0)
        return contents_open_blob(contents, blob_in_memory("", 0));
    bool is_known_method = member->method == ZIP_STORED || member->method == ZIP_DEFLATED;
    if (member->flags & ZIP_FLAG_ENCRYPTED || !is_known_method)
        return fault_damaged_at(
            &contents->fault, member->packed, 0,
            "the member is encrypted, or packed by a method other than deflate");

    size_t input_size = at_most(member->packed.size, BLOCK_SIZE);
    Unpacker *unpacker = heap_resize(NULL, sizeof *unpacker + input_size);
    *unpacker = (Unpacker){.member = *member};
    int code = zlib.inflateInit2_(&unpacker->stream, ABI_ZLIB_RAW_WINDOW, "1", sizeof(ZlibStream));
    if (code != ABI_ZLIB_OK) {
        free(unpacker);
        return fault_set(&contents->fault, FAULT_MACHINE, "zlib would not start", NULL);
    }
    Stream stream = {.read = unpacker_read, .close = unpacker_close, .state = unpacker};
    return contents_open_stream(contents, stream, member->size);
}
