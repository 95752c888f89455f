// A fat binary container: the code of about one source file, as an entry for each target.
// NVIDIA does not publish the layout; docs/contributing/binaries.md describes the fields that are
// read.
#pragma once

#include "read/binary/blob.h"
#include "read/binary/code_file.h"

#define CONTAINER_MAGIC "\x50\xed\x55\xba"
// With version 1 and a header of 16 bytes, which is all that has been seen.
#define CONTAINER_START CONTAINER_MAGIC "\x01\x00\x10\x00"

enum {
    CONTAINER_START_SIZE = 8,
    CONTAINER_LENGTH_FIELD = 8, // 64 bits: the size of all entries
    CONTAINER_HEADER_SIZE = 16,
};
enum { MOST_ENTRIES = 1024, MOST_CODES = 256 };

// The kinds that are known. An entry may be of any other.
enum {
    ENTRY_PTX = 1,
    ENTRY_CUBIN = 2,
    ENTRY_LTO = 8, // intermediate code for the linker, which no driver loads
    ENTRY_TILE_IR = 0x80,
    ENTRY_CONCATENATED = 0x100, // several cubins, or several pieces of PTX, compressed as one
};

typedef enum { PACKING_NONE, PACKING_LZ4, PACKING_ZSTD, PACKING_OBFUSCATED } Packing;

// It takes header_size + payload_size bytes, and holds no offset that leads outside of them.
typedef struct {
    unsigned kind;
    uint64_t offset; // of its header, from the start of the file
    uint64_t header_size;
    uint64_t payload_size; // with its padding

    // The rest is known only for an entry that holds code.
    Packing packing;
    Blob packed; // the payload without the padding that follows a compressed one
    uint64_t unpacked_size;
    // Its code, among the container's. The count is 0 for LTO IR and for what is not understood.
    size_t first_code;
    size_t code_count;
} FatbinEntry;

// Where a code lies in its entry, once that is unpacked.
typedef struct {
    uint64_t offset;
    uint64_t size;
} CodeSpan;

typedef struct {
    ContainerRole role;
    Blob bytes; // from its header to the end of its last entry; `start` is the file offset
    FatbinEntry entries[MOST_ENTRIES];
    size_t entry_count;
    Code codes[MOST_CODES]; // in the order of the entries
    CodeSpan places[MOST_CODES];
    size_t code_count;
    Blob identifier; // the name of its source file; mostly empty
} Container;

void container_clear(Container *container);
// Reads the headers of the container that starts at this offset. It leaves the role alone.
bool container_read(Container *container, Blob region, uint64_t offset, Damage *damage);
// What compat_judge() takes. The list is the container's own, and must not be changed.
Codes container_codes(const Container *container);
// The entry that holds a code, such as the one that a Judgement has chosen.
const FatbinEntry *container_entry_of(const Container *container, size_t code_index);

// The header of an entry. A longer one goes on with text, such as the options of ptxas.
enum {
    FIELD_KIND = 0,
    FIELD_HEADER_SIZE = 4,
    FIELD_PAYLOAD_SIZE = 8,
    FIELD_PACKED_SIZE = 16,
    FIELD_OPTIONS_OFFSET = 20,
    FIELD_MINOR_VERSION = 24,
    FIELD_MAJOR_VERSION = 26,
    FIELD_ARCHITECTURE = 28,
    FIELD_IDENTIFIER_OFFSET = 32,
    FIELD_IDENTIFIER_SIZE = 36,
    FIELD_FLAGS = 40,
    FIELD_UNPACKED_SIZE = 56,
    SHORTEST_HEADER = 64,
};

// The section .llvm.offloading, where clang keeps the device code of -fgpu-rdc objects and of
// OpenMP programs: a row of packages, each with the image for one target.

// Presents the images of the next source file, from *offset on, as a container of uncompressed
// entries with no headers. Images for other makers' GPUs are left out.
bool offload_read(Container *container, Blob section, uint64_t *offset, Damage *damage);
