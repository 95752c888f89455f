// What a cubin or a piece of PTX says about itself.
#pragma once

#include "binary/elf_file.h"

typedef struct {
    Code code;
    Version toolkit;  // unknown where it does not say
    bool has_content; // a kernel, a function or a variable; a link stub has none
} CodeFacts;

CodeFacts cubin_facts(const ElfFile *cubin);
// False when the text has no .version or no .target.
bool ptx_facts(const char *text, CodeFacts *facts);
// Adds a file that is one cubin or one piece of PTX.
void reading_add_bare_code(Reading *reading, const CodeFacts *facts, uint64_t size);
