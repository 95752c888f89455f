// What a cubin or a piece of PTX says about itself.
#pragma once

#include <stdbool.h>

#include "base/vec.h"
#include "read/binary/fatbin/container.h"
#include "read/binary/host/elf_file.h"

// What the first bytes of a cubin tell, so that the rest need not be unpacked. Its section table
// comes last, but NVIDIA's tools start it with the names of its sections, those of its symbols, and
// the symbols.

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

enum { LARGEST_STUB = 8 << 10 }; // code without a kernel is far smaller

// nvcc -enable-tile gives this kernel to a source file that has no tile kernel of its own.
#define TILE_PLACEHOLDER "__$dummy_kernel"

typedef struct {
    Code code;
    Capability built_from; // the virtual architecture of a cubin; zeroed where it does not say
    Version toolkit;       // unknown where it does not say
    bool has_content;      // a kernel, a function or a variable; a link stub has none
    bool has_kernel;       // in a cubin, a function counts too
} CodeFacts;

CodeFacts cubin_facts(const ElfFile *cubin);
// False when the text has no .version or no .target.
bool ptx_facts(const char *text, CodeFacts *facts);
// Each is false when the code is damaged. The caller limits the size of what is unpacked.
bool code_facts_of_image(Blob image, CodeKind kind, CodeFacts *facts);
bool code_facts_in_container(const Container *container, size_t index, CodeFacts *facts);
