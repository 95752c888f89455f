// A range of bytes in a file or in memory. Files are read piece by piece, never mapped, so that a
// large one takes little memory and one that shrinks cannot crash the reader.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
    int fd; // -1 for memory
    const unsigned char *memory;
    uint64_t start, size; // `start` counts from the start of the file or the memory
} Blob;

Blob blob_in_memory(const void *bytes, size_t size);
// Each is false when the range does not lie within the blob.
bool blob_slice(Blob blob, uint64_t offset, uint64_t size, Blob *slice);
bool blob_read(Blob blob, uint64_t offset, void *out, size_t size);
// All of it with a NUL after, for the caller to free; NULL when it cannot be read.
unsigned char *blob_load(Blob blob);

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
