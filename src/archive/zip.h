// ZIP archives, ZIP64 included, such as wheels.
#pragma once

#include "binary/reading.h"

typedef struct {
    Blob file;
    uint64_t next, remaining; // in the central directory
    uint64_t packed_total;
} Zip;

typedef struct {
    const char *name;
    unsigned method, flags;
    uint32_t crc;
    uint64_t size;
    Blob packed;
} ZipMember;

// Each is false after damage, which it records; zip_next() is also false at the end.
bool zip_open(Zip *zip, Blob file, Reading *reading);
bool zip_next(Zip *zip, ZipMember *member, Reading *reading);
// Its first bytes, or all of them and zeros.
bool zip_peek(const ZipMember *member, unsigned char *start, size_t size, Reading *reading);
// A large member goes to a temporary file that has no name. Release it even after a failure.
bool zip_unpack(const ZipMember *member, Blob *contents, Reading *reading);
void zip_release(Blob contents);
// NULL when zlib can be used; else why not.
const char *zip_zlib_error(void);
