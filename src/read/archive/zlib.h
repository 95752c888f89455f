// The system's zlib, which is loaded when it is first needed, and gzip files.
#pragma once

#include "os/library.h"
#include "read/archive/contents.h"
#include "read/binary/fatbin/compression_abi.h"

#define GZIP_MAGIC "\x1f\x8b\x08"

typedef struct {
    ZLIB_FUNCTIONS(LIBRARY_FIELD)
} Zlib;

// NULL when it cannot be loaded.
const Zlib *zlib_load(Fault *fault);

// Takes off gzip, and tests its checksums, which libarchive would not. `packed` must stay open. It
// is false after a fault, and the unpacked contents must be closed either way.
bool gzip_unpack(Contents *packed, Contents *unpacked);
