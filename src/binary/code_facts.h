// What a cubin or a piece of PTX says about itself.
#pragma once

#include "binary/container.h"
#include "binary/elf_file.h"

enum { LARGEST_STUB = 8 << 10 }; // code without a kernel is far smaller

typedef struct {
    Code code;
    Version toolkit;  // unknown where it does not say
    bool has_content; // a kernel, a function or a variable; a link stub has none
} CodeFacts;

CodeFacts cubin_facts(const ElfFile *cubin);
// False when the text has no .version or no .target.
bool ptx_facts(const char *text, CodeFacts *facts);
// Of a cubin or PTX entry. False when it is damaged.
bool entry_facts(const Entry *entry, CodeFacts *facts);
