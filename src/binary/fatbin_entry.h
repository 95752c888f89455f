// One cubin or PTX text in a fat binary, and a look inside it.
#pragma once

#include "binary/gpu_code.h"

enum {
    FLAG_LZ4 = 0x2000,
    FLAG_ZSTD = 0x8000,
    FLAG_OBFUSCATED = 0x10000,
    FLAG_SPECIFIC = 0x100000,
    FLAG_FAMILY = 0x200000
};
enum { LARGEST_STUB = 8 << 10 }; // code without a kernel is far smaller

typedef struct {
    CodeKind kind;
    uint64_t flags, unpacked_size;
    Blob payload;
} Entry;

// False when it is damaged.
bool entry_read_facts(const Entry *entry, CodeFacts *facts);
