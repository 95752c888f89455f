// The parts of zlib and libzstd that are called. tests/abi compares them with the real headers.
#pragma once

#include <stddef.h>

typedef struct {
    const unsigned char *next_in;
    unsigned avail_in;
    unsigned long total_in;
    unsigned char *next_out;
    unsigned avail_out;
    unsigned long total_out;
    void *private_pointers[5];
    int data_type;
    unsigned long adler;
    unsigned long reserved;
} ZlibStream;

enum { ABI_ZLIB_OK = 0, ABI_ZLIB_STREAM_END = 1 };
enum { ABI_ZLIB_RAW_WINDOW = -15, ABI_ZLIB_GZIP_WINDOW = 15 + 16 };

// libzstd's buffers for input and for output are laid out alike.
typedef struct {
    void *bytes;
    size_t size;
    size_t position;
} ZstdBuffer;

// clang-format off
#define ZLIB_FUNCTIONS(X) \
    X(true, int, inflateInit2_, (ZlibStream *, int, const char *, int)) \
    X(true, int, inflate, (ZlibStream *, int)) \
    X(true, int, inflateReset, (ZlibStream *)) \
    X(true, int, inflateEnd, (ZlibStream *)) \
    X(true, int, deflateInit2_, (ZlibStream *, int, int, int, int, int, const char *, int)) \
    X(true, int, deflate, (ZlibStream *, int)) \
    X(true, int, deflateEnd, (ZlibStream *)) \
    X(true, unsigned long, crc32, (unsigned long, const unsigned char *, unsigned))

#define ZSTD_FUNCTIONS(X) \
    X(true, void *, ZSTD_createDCtx, (void)) \
    X(true, size_t, ZSTD_initDStream, (void *)) \
    X(true, size_t, ZSTD_decompressStream, (void *, ZstdBuffer *, ZstdBuffer *)) \
    X(true, size_t, ZSTD_decompressDCtx, (void *, void *, size_t, const void *, size_t))
// clang-format on
