// Turns the bytes of a file into a CodeFile. A file without GPU code takes nothing from the arena.
#pragma once

#include "core/model/version.h"
#include "read/binary/blob.h"
#include "read/binary/code_file.h"
#include "read/binary/kind.h"

typedef enum {
    DEPTH_CONTAINERS, // their headers, and a look into a few small entries
    DEPTH_KERNELS,    // also unpacks the code to find the flawed kernels, and searches all data
} ReadingDepth;

// A zeroed one is ready for use.
typedef struct {
    // What to look for. Source files and kernels are looked up only for the groups of the fleet.
    Fleet fleet;
    ReadingDepth depth;
    bool only_compares;      // kernels are examined only in containers with several targets
    bool wants_kernel_sets;  // of every container
    bool skips_data;         // only the usual sections are read
    const char *object_name; // in a static archive, stands in for an unknown source; optional

    CodeFile file;
    const char *damage;      // the first found, with its offset; NULL while there is none
    bool is_of_unknown_kind; // a file that is named as PTX, and is none

    // The rest is the reader's own.
    size_t containers;
    bool has_empty_link; // the result of a device link without a kernel
    bool saw_cubin;      // which has told its toolkit
} Reading;

// Adds the GPU code in these bytes, which may be one object of many in a static archive.
// Returns false when it finds damage.
bool binary_read(Reading *reading, Blob bytes, BinaryKind kind);
// Decides what the containers without loadable code mean, now that all are known.
void reading_finish(Reading *reading);
