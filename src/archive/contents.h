// The bytes of one file, wherever they come from: a disk, memory, a pipe, or a packed archive.
#pragma once

#include "archive/fault.h"
#include "os/handle.h"

enum { CONTENTS_START_SIZE = 512 };
#define CONTENTS_SIZE_UNKNOWN UINT64_MAX

// Bytes that can be read only once, from first to last.
typedef struct {
    // Gives `capacity` bytes. Fewer mean the end, or a fault.
    size_t (*read)(void *state, unsigned char *out, size_t capacity, Fault *fault);
    void (*close)(void *state); // optional
    void *state;
} Stream;

typedef struct {
    uint64_t size;
    // The first bytes, which tell what it is, followed by zeros.
    unsigned char start[CONTENTS_START_SIZE];
    size_t start_size;
    Fault fault;
    FileIdentity identity; // of a file on disk

    uint64_t position; // how many bytes have been given out
    Stream stream;     // when it has no `read`, the bytes are in `blob`
    Blob blob;
    struct Digest *digest; // of the bytes that have been given out; optional
    File *own_file;
    unsigned char *own_memory;
} Contents;

// Each reads the first bytes, and is false after a fault. Close the contents either way.
bool contents_open_file(Contents *contents, const char *path);
bool contents_open_blob(Contents *contents, Blob blob);
bool contents_open_stream(Contents *contents, Stream stream, uint64_t size);
bool contents_open_standard_input(Contents *contents);
void contents_close(Contents *contents);

// Reads on from the last call, beginning at the very first byte. Fewer bytes than `capacity` mean
// the end, or a fault.
size_t contents_read(Contents *contents, unsigned char *out, size_t capacity);
// Moves on without reading, where that is possible, and returns by how many bytes it did.
uint64_t contents_skip(Contents *contents, uint64_t size);
// Reads what is left, up to a limit, so that a fault near the end is seen and a writer can finish.
void contents_drain(Contents *contents);
// From here on nothing is skipped, and all that is read goes into a SHA-256. Call it before the
// first read.
void contents_start_digest(Contents *contents);
// Drains the contents, and gives the digest in hexadecimal. NULL when none could be started.
const char *contents_finish_digest(Contents *contents);
// All of it in the arena, with a NUL after it. The size must be known. NULL after a fault.
char *contents_text(Contents *contents);
// Makes all of the bytes readable at any offset, until the contents are closed. A stream, which
// must not have been read from, goes to memory or, if large, to a temporary file without a name.
bool contents_as_blob(Contents *contents, Blob *blob);

static inline size_t size_at_most(uint64_t size, size_t limit) {
    if (size > limit)
        return limit;
    return (size_t)size;
}
