#include "binary/unpack.h"

#include "base/vec.h"
#include "binary/compression_abi.h"
#include "os/library.h"

#include <string.h>

enum { LZ4_LONG = 15, LZ4_SHORTEST_MATCH = 4 };

static size_t lz4_length(size_t length, const unsigned char **in, const unsigned char *end) {
    for (unsigned byte = length == LZ4_LONG ? 255 : 0; byte == 255 && *in < end; length += byte)
        byte = *(*in)++;
    return length;
}

bool unpack_lz4(const unsigned char *in, size_t in_size, unsigned char *out, size_t out_size) {
    const unsigned char *end = in + in_size;
    size_t done = 0;
    while (in < end) {
        unsigned token = *in++;
        size_t literals = lz4_length(token >> 4, &in, end);
        if (literals > (size_t)(end - in) || literals > out_size - done)
            return false;
        memcpy(out + done, in, literals);
        in += literals;
        done += literals;
        if (done == out_size || end - in < 2)
            break;
        size_t distance = in[0] | (size_t)in[1] << 8;
        in += 2;
        size_t match = lz4_length(token & LZ4_LONG, &in, end) + LZ4_SHORTEST_MATCH;
        if (!distance || distance > done || match > out_size - done)
            return false;
        for (; match; match--, done++) // the copy may overlap its source
            out[done] = out[done - distance];
    }
    return done == out_size;
}

static struct {
    ZSTD_FUNCTIONS(LIBRARY_FIELD)
    void *context;
    bool tried;
} zstd;

bool unpack_has_zstd(void) {
    __typeof__(zstd) *api = &zstd;
    const LibrarySymbol symbols[] = {ZSTD_FUNCTIONS(LIBRARY_SYMBOL)};
    const char *error;
    if (!zstd.tried) {
        void *library = library_open("libzstd.so.1", &error);
        if (library && !library_bind(library, symbols, COUNT_OF(symbols)))
            zstd.context = zstd.ZSTD_createDCtx();
        zstd.tried = true;
    }
    return zstd.context != NULL;
}

bool unpack_zstd(const unsigned char *in, size_t in_size, unsigned char *out, size_t out_size) {
    return unpack_has_zstd() &&
           zstd.ZSTD_decompressDCtx(zstd.context, out, out_size, in, in_size) == out_size;
}
