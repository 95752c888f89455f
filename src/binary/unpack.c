#include "binary/unpack.h"

#include "base/arena.h"
#include "binary/compression_abi.h"
#include "os/library.h"

// An LZ4 block is a row of sequences. Each has a token with two lengths of four bits, bytes to
// copy as they are, and the distance back to bytes to repeat.
enum { LZ4_LENGTH_BITS = 4, LZ4_LONG = 15, LZ4_SHORTEST_MATCH = 4, LZ4_DISTANCE_SIZE = 2 };

enum { ZSTD_LARGEST_BLOCK = 128 << 10 };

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

static bool unpack_into(const Entry *entry, const unsigned char *packed, unsigned char *out) {
    size_t size = entry->unpacked_size;
    if (entry->packing == PACKING_LZ4)
        return unpack_lz4(packed, entry->packed.size, out, size);
    if (entry->packing == PACKING_ZSTD && unpack_has_zstd())
        return zstd.ZSTD_decompressDCtx(zstd.context, out, size, packed, entry->packed.size) ==
               size;
    return false;
}

unsigned char *unpack_entry(const Entry *entry) {
    unsigned char *packed = blob_load(entry->packed);
    if (!packed || entry->packing == PACKING_NONE)
        return packed;
    unsigned char *bytes = heap_resize(NULL, entry->unpacked_size + 1);
    bytes[entry->unpacked_size] = '\0';
    bool ok = unpack_into(entry, packed, bytes);
    free(packed);
    if (ok)
        return bytes;
    free(bytes);
    return NULL;
}

static size_t zstd_decode_start(const unsigned char *in, size_t in_size, unsigned char *out,
                                size_t capacity) {
    if (!unpack_has_zstd())
        return 0;
    ZstdBuffer input = {(void *)in, in_size, 0};
    ZstdBuffer output = {out, capacity, 0};
    zstd.ZSTD_initDStream(zstd.context);
    zstd.ZSTD_decompressStream(zstd.context, &output, &input);
    return output.position;
}

size_t unpack_entry_start(const Entry *entry, unsigned char *out, size_t capacity) {
    if (entry->packing == PACKING_NONE)
        return blob_read_some(entry->packed, 0, out, capacity);
    Blob start = entry->packed;
    start.size = size_min(start.size, capacity + ZSTD_LARGEST_BLOCK);
    unsigned char *packed = blob_load(start);
    size_t size = 0;
    if (packed && entry->packing == PACKING_LZ4)
        size = lz4_decode(packed, start.size, out, capacity);
    if (packed && entry->packing == PACKING_ZSTD)
        size = zstd_decode_start(packed, start.size, out, capacity);
    free(packed);
    return size;
}
