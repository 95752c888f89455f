// The compressions of fat binary entries.
#pragma once

#include "read/binary/fatbin/container.h"

// True when the block fills `out` exactly.
bool unpack_lz4(const unsigned char *in, size_t in_size, unsigned char *out, size_t out_size);
// Whether the system has libzstd.
bool unpack_has_zstd(void);

typedef struct {
    unsigned char *bytes;
    size_t capacity;
} UnpackBuffer;

// Keeps its memory from one entry to the next, since fresh pages cost a tenth of the unpacking.
// A zeroed one is ready for use.
typedef struct {
    UnpackBuffer packed;
    UnpackBuffer unpacked;
    size_t size; // of what is unpacked

    // Of an entry that is unpacked in steps.
    const FatbinEntry *entry;
    uint64_t packed_done;
    size_t packed_wanted;
} Unpacker;

// The entry's `unpacked_size` bytes, valid until the unpacker's next use. NULL when they are
// damaged or obfuscated, or need a libzstd that is not there. The caller limits the size.
const unsigned char *unpack_whole(Unpacker *unpacker, const FatbinEntry *entry);
// For a look at an entry's start. Each step adds to the unpacked bytes, and may move them. It is
// false when it can add none.
void unpack_begin(Unpacker *unpacker, const FatbinEntry *entry);
bool unpack_step(Unpacker *unpacker);
void unpacker_release(Unpacker *unpacker);
