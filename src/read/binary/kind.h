// The kinds of file that may hold GPU code.
#pragma once

#include <stddef.h>

#include "read/binary/blob.h"

typedef enum {
    BINARY_NONE,
    BINARY_ELF,  // a program, a shared library or an object
    BINARY_PE,   // a Windows program or library
    BINARY_COFF, // a Windows object
    BINARY_FATBIN,
    BINARY_CUBIN,
    BINARY_PTX,
    BINARY_LTO_IR, // intermediate code for the linker, under the name of a fat binary
} BinaryKind;

enum { BINARY_START_SIZE = 64 };

// Goes by the file's first bytes, of which there are `size`. PTX and plain COFF objects have no
// sure mark there, so they go by their names.
// The name of a member of a static archive may be left empty.
BinaryKind binary_kind(const unsigned char *start, size_t size, const char *name);

// Whether the file carries an Authenticode signature, which any change to it would break. The
// signature itself is not verified.
bool binary_is_signed(Blob file, BinaryKind kind);
