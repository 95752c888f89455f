// A range of bytes in a file or in memory. Files are read piece by piece, never mapped, so that a
// large one takes little memory and one that shrinks cannot crash the reader.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "os/handle.h"

// Holds the bytes that follow a small read, since the next small read is mostly among them.
typedef struct {
    uint64_t start;
    size_t size;
    uint64_t limit; // the offset in the file that it never reads past
    unsigned char bytes[128 << 10];
} ReadAhead;

typedef struct {
    File *file; // NULL for memory
    const unsigned char *memory;
    uint64_t start; // from the start of the file or the memory
    uint64_t size;
    ReadAhead *read_ahead; // optional; its slices share it
} Blob;

Blob blob_in_memory(const void *bytes, size_t size);
Blob blob_in_file(File *file, uint64_t size);
// The bytes of a blob that is in memory.
static inline const unsigned char *blob_bytes(Blob in_memory) {
    return in_memory.memory + in_memory.start;
}
// Has the blob, and the slices that are then made of it, read through `ahead`.
void blob_start_reading_ahead(Blob *blob, ReadAhead *ahead);
// Each is false when the range does not lie within the blob.
bool blob_slice(Blob blob, uint64_t offset, uint64_t size, Blob *slice);
bool blob_read(Blob blob, uint64_t offset, void *out, size_t size);
// Reads `capacity` bytes, or up to the blob's end, and returns how many: 0 when it cannot read.
size_t blob_read_some(Blob blob, uint64_t offset, void *out, size_t capacity);
// How many bytes from this offset are known to be zeros without reading them.
uint64_t blob_hole_at(Blob blob, uint64_t offset);
// For a blob that reads ahead: the bytes from the offset on that are at hand, valid until its next
// read. NULL when there are not `least` more, which must be a small number.
const unsigned char *blob_peek(Blob blob, uint64_t offset, size_t least, size_t *size);
// All of it with a NUL after, for the caller to free; NULL when it cannot be read.
unsigned char *blob_load(Blob blob);
unsigned char *blob_load_part(Blob blob, uint64_t offset, uint64_t size);

// Goes through a table whose records have one size, reading many at a time.
typedef struct {
    Blob table;
    size_t record_size;
    uint64_t next_block;
    size_t used;
    size_t filled;
    unsigned char block[8 << 10];
} RowCursor;

RowCursor rows_of_table(Blob table, size_t record_size);
// NULL after the last whole record. The bytes are valid until the next call.
const unsigned char *rows_next(RowCursor *records);

// Little-endian, at any alignment.
static inline uint16_t read_u16(const unsigned char *bytes) {
    return (uint16_t)(bytes[0] | bytes[1] << 8);
}
static inline uint32_t read_u32(const unsigned char *bytes) {
    return read_u16(bytes) | (uint32_t)read_u16(bytes + 2) << 16;
}
static inline uint64_t read_u64(const unsigned char *bytes) {
    return read_u32(bytes) | (uint64_t)read_u32(bytes + 4) << 32;
}

static inline void write_u16(unsigned char *bytes, uint16_t value) {
    bytes[0] = (unsigned char)value;
    bytes[1] = (unsigned char)(value >> 8);
}
static inline void write_u32(unsigned char *bytes, uint32_t value) {
    write_u16(bytes, (uint16_t)value);
    write_u16(bytes + 2, (uint16_t)(value >> 16));
}
static inline void write_u64(unsigned char *bytes, uint64_t value) {
    write_u32(bytes, (uint32_t)value);
    write_u32(bytes + 4, (uint32_t)(value >> 32));
}

// Where a file stops making sense. Recording it takes no memory.
typedef struct {
    const char *what; // NULL while there is none
    uint64_t offset;  // from the start of the file
} Damage;

// Records damage at an offset within the blob. Returns false, for the caller to pass on.
static inline bool damage_at(Damage *damage, Blob blob, uint64_t offset, const char *what) {
    *damage = (Damage){what, blob.start + offset};
    return false;
}
// "damaged at offset 40 (0x28): ..."
const char *damage_text(Damage damage);
