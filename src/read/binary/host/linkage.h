// What a program or a shared library asks of the loader.
#pragma once

#include "base/text.h"
#include "read/binary/blob.h"
#include "read/binary/kind.h"

typedef struct {
    bool is_pe;
    bool is_program;    // and not a library
    unsigned machine;   // as its format numbers it; the loader passes over a library of another
    const char *soname; // optional
    // Optional, and as written: folders between colons, which may hold $ORIGIN.
    const char *rpath;
    const char *runpath;
    bool skips_system_folders; // linked with -z nodefaultlib
    Strings needed;            // in the loader's order; a PE file's delayed imports come last
} Linkage;

// False for a file that no 64-bit loader would take: an object, a 32-bit or a damaged file.
// A static program has a linkage that needs nothing.
bool binary_linkage(Blob file, BinaryKind kind, Linkage *linkage);
