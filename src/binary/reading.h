// The state of reading one file, which all the format readers share.
#pragma once

#include "binary/blob.h"
#include "binary/kind.h"
#include "model/code_file.h"

typedef struct {
    CodeFile file;
    size_t empty_links; // device-link results without a kernel
    bool saw_cubin_toolkit;
    const char *damage;    // the first found, with its offset; NULL while there is none
    bool machine_at_fault; // and not the file
} Reading;

// Adds the GPU code in these bytes. Returns false when it finds damage.
bool binary_read(Reading *reading, Blob bytes, BinaryKind kind);
// Returns false, for the caller to pass on.
bool reading_damaged(Reading *reading, Blob blob, uint64_t offset, const char *what);
void reading_saw_toolkit(Reading *reading, Version toolkit);
// The codes are copied. Returns false past the limit on different shapes.
bool reading_add_container(Reading *reading, ContainerRole role, Codes codes);
// Decides what the containers without loadable code mean, now that all are known.
void reading_finish(Reading *reading);

typedef VEC(uint64_t) Offsets;

// Each returns false when it finds damage. `linked` says which containers a device link made.
bool fatbin_read_all(Reading *reading, Blob containers, ContainerRole role, Offsets linked);
// Finds containers anywhere in the bytes. What does not parse is taken for other data.
void fatbin_search(Reading *reading, Blob data);
bool elf_read(Reading *reading, Blob file);
bool archive_read(Reading *reading, Blob file);
bool ptx_read(Reading *reading, Blob file);

#define FATBIN_MAGIC "\x50\xed\x55\xba"
#define ELF_MAGIC "\177ELF"
