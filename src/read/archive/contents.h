// The bytes of one file, wherever they come from: a disk, memory, a pipe, or a packed archive.
#pragma once

#include "os/handle.h"
#include "read/binary/blob.h"

// Why a file, or a member of an archive, could not be read.
typedef enum {
    FAULT_NONE,
    FAULT_DAMAGED,       // its bytes are wrong, or some are missing
    FAULT_DENIED,        // the system would not open it
    FAULT_NOT_OPENED,    // it may be sound, but it is of a kind that is not read
    FAULT_PAST_LIMIT,    // it is too large or too deep
    FAULT_LACKS_LIBRARY, // it could be opened with a library that is not installed
    FAULT_NO_END_MARK, // a tar archive stops after a member: damage, unless it is known to be whole
    FAULT_MACHINE,     // this machine lacks something, such as room for a temporary file
} FaultKind;

enum { FAULT_MESSAGE_SIZE = 400 };

// It holds its own words, since an archive's fault may be met while a member's arena is current.
typedef struct {
    FaultKind kind;
    char message[FAULT_MESSAGE_SIZE];
    const char *fix; // a literal; optional
} Fault;

// Each keeps the first fault that it is given, and returns false for the caller to pass on.
bool fault_set(Fault *fault, FaultKind kind, const char *message, const char *fix);
bool fault_copy(Fault *fault, const Fault *cause);
bool fault_damaged(Fault *fault, const char *message);
bool fault_damaged_at(Fault *fault, Blob blob, uint64_t offset, const char *what);
bool fault_past_limit(Fault *fault, const char *what);
// Takes its words from the system call that failed last.
bool fault_denied(Fault *fault);

enum { CONTENTS_START_SIZE = 512 };
#define CONTENTS_SIZE_UNKNOWN UINT64_MAX
#define LARGEST_UNPACKED ((uint64_t)16 << 30)
#define LONGEST_STREAM ((uint64_t)512 << 30)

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
// Reads what is left after the end of an archive or of compressed data, where only zeros may
// follow. `unused` are the last bytes that were read, and lie past that end. False after a fault.
bool contents_expect_end(Contents *contents, const unsigned char *unused, size_t unused_size,
                         Fault *fault);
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

bool bytes_are_zeros(const unsigned char *bytes, size_t size);

static inline size_t size_at_most(uint64_t size, size_t limit) {
    return size > limit ? limit : (size_t)size;
}
