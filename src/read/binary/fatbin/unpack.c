#include "read/binary/fatbin/unpack.h"

#include "base/arena.h"
#include "os/library.h"
#include "read/binary/fatbin/compression_abi.h"

// An LZ4 block is a row of sequences. Each has a token with two lengths of four bits, bytes to
// copy as they are, and the distance back to bytes to repeat.
enum { LZ4_LENGTH_BITS = 4, LZ4_LONG = 15, LZ4_SHORTEST_MATCH = 4, LZ4_DISTANCE_SIZE = 2 };

enum { ZSTD_LARGEST_BLOCK = 128 << 10 };
// Steps grow with what is done, so that there are never many.
enum { SHORTEST_STEP = 64 << 10, ZSTD_STEP_FRACTION = 8 };

// A long length goes on in further bytes, up to the first that is not full.
static size_t lz4_length(size_t length, const unsigned char **in, const unsigned char *end) {
    if (length != LZ4_LONG)
        return length;
    while (*in < end) {
        unsigned byte = *(*in)++;
        length += byte;
        if (byte != UINT8_MAX)
            break;
    }
    return length;
}

// A match may overlap its own source, and then repeats it. Each copy doubles what can be copied.
static void lz4_repeat(unsigned char *out, size_t distance, size_t length) {
    while (length > distance) {
        memcpy(out, out - distance, distance);
        out += distance;
        length -= distance;
        distance *= 2;
    }
    memcpy(out, out - distance, length);
}

// Returns how many bytes it made. It stops before what is damaged or does not fit.
static size_t lz4_decode(const unsigned char *in, size_t in_size, unsigned char *out,
                         size_t out_size) {
    const unsigned char *end = in + in_size;
    size_t done = 0;
    while (in < end) {
        unsigned token = *in++;
        size_t literals = lz4_length(token >> LZ4_LENGTH_BITS, &in, end);
        if (literals > (size_t)(end - in) || literals > out_size - done)
            break;
        memcpy(out + done, in, literals);
        in += literals;
        done += literals;
        if (done == out_size || end - in < LZ4_DISTANCE_SIZE)
            break;

        size_t distance = read_u16(in);
        in += LZ4_DISTANCE_SIZE;
        size_t match = lz4_length(token & LZ4_LONG, &in, end) + LZ4_SHORTEST_MATCH;
        if (distance == 0 || distance > done || match > out_size - done)
            break;
        lz4_repeat(out + done, distance, match);
        done += match;
    }
    return done;
}

bool unpack_lz4(const unsigned char *in, size_t in_size, unsigned char *out, size_t out_size) {
    return lz4_decode(in, in_size, out, out_size) == out_size;
}

typedef struct {
    ZSTD_FUNCTIONS(LIBRARY_FIELD)
    void *context;
    bool tried;
} Zstd;

static Zstd zstd;

static void load_zstd(Zstd *api) {
    const LibrarySymbol symbols[] = {ZSTD_FUNCTIONS(LIBRARY_SYMBOL)};
    const char *error;
    void *library = library_open("libzstd.so.1", &error);
    if (library && !library_bind(library, symbols, COUNT_OF(symbols)))
        api->context = api->ZSTD_createDCtx();
    api->tried = true;
}

bool unpack_has_zstd(void) {
    if (!zstd.tried)
        load_zstd(&zstd);
    return zstd.context != NULL;
}

static unsigned char *room_for(UnpackBuffer *room, size_t size) {
    if (!room->bytes || size > room->capacity) {
        room->bytes = heap_resize(room->bytes, size);
        room->capacity = size;
    }
    return room->bytes;
}

static bool read_into(UnpackBuffer *room, Blob blob, uint64_t offset, size_t size) {
    return blob_read(blob, offset, room_for(room, size), size);
}

static bool decode_whole(const FatbinEntry *entry, const unsigned char *packed,
                         unsigned char *out) {
    size_t size = entry->unpacked_size;
    if (entry->packing == PACKING_LZ4)
        return unpack_lz4(packed, entry->packed.size, out, size);
    if (entry->packing == PACKING_ZSTD && unpack_has_zstd())
        return zstd.ZSTD_decompressDCtx(zstd.context, out, size, packed, entry->packed.size) ==
               size;
    return false;
}

const unsigned char *unpack_whole(Unpacker *unpacker, const FatbinEntry *entry) {
    unsigned char *out = room_for(&unpacker->unpacked, entry->unpacked_size);
    bool ok;
    if (entry->packing == PACKING_NONE)
        ok = blob_read(entry->packed, 0, out, entry->unpacked_size);
    else
        ok = read_into(&unpacker->packed, entry->packed, 0, entry->packed.size) &&
             decode_whole(entry, unpacker->packed.bytes, out);
    return ok ? out : NULL;
}

void unpack_begin(Unpacker *unpacker, const FatbinEntry *entry) {
    unpacker->entry = entry;
    unpacker->size = 0;
    unpacker->packed_done = 0;
    unpacker->packed_wanted = 0;
    if (entry->packing == PACKING_ZSTD && unpack_has_zstd())
        unpacker->packed_wanted = zstd.ZSTD_initDStream(zstd.context);
}

// libzstd says how much it wants next, which is one block. Given more, it would decode ahead. Its
// error codes are huge numbers.
static void decode_zstd_to(Unpacker *unpacker, size_t goal) {
    Blob packed = unpacker->entry->packed;
    size_t capacity = goal + ZSTD_LARGEST_BLOCK;
    ZstdBuffer output = {room_for(&unpacker->unpacked, capacity), capacity, unpacker->size};
    while (output.position < goal) {
        size_t wanted = unpacker->packed_wanted;
        if (wanted == 0 || wanted > packed.size ||
            !read_into(&unpacker->packed, packed, unpacker->packed_done, wanted))
            break;
        ZstdBuffer input = {unpacker->packed.bytes, wanted, 0};
        unpacker->packed_wanted = zstd.ZSTD_decompressStream(zstd.context, &output, &input);
        unpacker->packed_done += input.position;
    }
    unpacker->size = output.position;
}

// It starts over each time, which costs little with LZ4. A block is hardly longer than its text.
static void decode_lz4_to(Unpacker *unpacker, size_t goal) {
    Blob packed = unpacker->entry->packed;
    size_t size = size_min(packed.size, 2 * goal);
    if (read_into(&unpacker->packed, packed, 0, size))
        unpacker->size =
            lz4_decode(unpacker->packed.bytes, size, room_for(&unpacker->unpacked, goal), goal);
}

bool unpack_step(Unpacker *unpacker) {
    const FatbinEntry *entry = unpacker->entry;
    size_t before = unpacker->size;
    size_t doubled = size_min(2 * before + SHORTEST_STEP, entry->unpacked_size);
    if (before >= entry->unpacked_size)
        return false;
    if (entry->packing == PACKING_ZSTD)
        decode_zstd_to(unpacker, before + before / ZSTD_STEP_FRACTION + 1);
    if (entry->packing == PACKING_LZ4)
        decode_lz4_to(unpacker, doubled);
    if (entry->packing == PACKING_NONE && read_into(&unpacker->unpacked, entry->packed, 0, doubled))
        unpacker->size = doubled;
    return unpacker->size > before;
}

void unpacker_release(Unpacker *unpacker) {
    free(unpacker->packed.bytes);
    free(unpacker->unpacked.bytes);
}
