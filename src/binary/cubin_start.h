// What the first bytes of a cubin tell, so that the rest need not be unpacked. Its section table
// comes last, but NVIDIA's tools start it with the names of its sections, those of its symbols, and
// the symbols.
#pragma once

#include "base/vec.h"

#include <stdbool.h>

typedef enum {
    PART_HEADER,
    PART_SECTION_NAMES,
    PART_SYMBOL_NAMES,
    PART_SYMBOLS,
    PART_REST
} CubinPart;

// Names, by their offsets in the cubin.
typedef VEC(size_t) NameOffsets;

// A zeroed one is ready for use.
typedef struct {
    CubinPart part;           // that is read next
    bool is_unfamiliar;       // it is laid out in some other way
    NameOffsets functions;    // its kernels and functions, from the names of the sections
    NameOffsets long_kernels; // those too long to be empty or to trap at once, from the symbols

    size_t at;
    size_t symbol_names;
    size_t symbol_names_end;
} CubinStart;

// Goes on up to the start of this part, and is false when the bytes do not reach it. Each call gets
// the same cubin from its first byte on, and at least as much of it as before.
bool cubin_start_read(CubinStart *start, const unsigned char *bytes, size_t size, CubinPart goal);
