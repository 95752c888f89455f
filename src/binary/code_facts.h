// What a cubin or a piece of PTX says about itself.
#pragma once

#include "binary/container.h"
#include "binary/elf_file.h"

enum { LARGEST_STUB = 8 << 10 }; // code without a kernel is far smaller

// nvcc -enable-tile gives this kernel to a source file that has no tile kernel of its own.
#define TILE_PLACEHOLDER "__$dummy_kernel"

typedef struct {
    Code code;
    Version toolkit;  // unknown where it does not say
    bool has_content; // a kernel, a function or a variable; a link stub has none
    bool has_kernel;  // in a cubin, a function counts too
} CodeFacts;

CodeFacts cubin_facts(const ElfFile *cubin);
// False when the text has no .version or no .target.
bool ptx_facts(const char *text, CodeFacts *facts);
// Each is false when the code is damaged. The caller limits the size of what is unpacked.
bool code_facts_of_image(Blob image, CodeKind kind, CodeFacts *facts);
bool code_facts_in_container(const Container *container, size_t index, CodeFacts *facts);
