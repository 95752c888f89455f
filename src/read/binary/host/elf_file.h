// The header and the section table of a 64-bit little-endian ELF file: a host file or a cubin.
#pragma once

#include "read/binary/blob.h"

#define ELF_MAGIC "\177ELF"

enum { ELF_OBJECT = 1, ELF_PROGRAM = 2, ELF_SHARED = 3, ELF_CORE = 4 };
enum { SECTION_PROGRAM_BITS = 1, SECTION_SYMBOLS = 2, SECTION_RELOCATIONS = 4 };
enum { SECTION_IS_LOADED = 0x2, SECTION_IS_EXECUTABLE = 0x4 };
enum { ELF_FLAGS_FIELD = 48, ELF_HEADER_SIZE = 64 };

// The fields of a symbol. Its `info` has the type in the low bits, and the binding above them.
enum {
    SYMBOL_NAME = 0,
    SYMBOL_INFO = 4,
    SYMBOL_OTHER = 5,
    SYMBOL_SECTION = 6,
    SYMBOL_VALUE = 8,
    SYMBOL_BYTE_COUNT = 16,
    SYMBOL_SIZE = 24
};
enum {
    SYMBOL_TYPE_OBJECT = 1,
    SYMBOL_TYPE_FUNCTION = 2,
    SYMBOL_TYPE_FILE = 4,
    SYMBOL_TYPE_MASK = 0xf
};

enum { SYMBOL_IS_KERNEL = 0x10 }; // in the `other` field, in a cubin

// The fields of a relocation.
enum {
    RELOCATION_ADDRESS = 0,
    RELOCATION_SYMBOL = 12,
    RELOCATION_ADDEND = 16,
    RELOCATION_SIZE = 24
};

typedef struct {
    const char *name;
    uint32_t type;
    uint64_t flags;
    uint64_t address;
    uint32_t link; // the section that it refers to, such as the names of a symbol table
    uint32_t info; // for relocations, the section that they change
    uint64_t size; // in memory
    Blob bytes;    // empty for a section that takes no room in the file
} ElfSection;

typedef struct {
    Blob file;
    bool is_supported; // false for another class or byte order, of which nothing more is read
    unsigned abi_version;
    unsigned type;
    unsigned machine;
    uint32_t version;
    uint32_t flags;
    uint64_t segments_offset;
    uint64_t segment_count;
    struct {
        ElfSection *items;
        size_t count;
    } sections;
    uint64_t table_end; // of the section table, which is about the last thing in a cubin
    char *section_names;
} ElfFile;

// Whether a file with these first bytes is GPU code itself.
bool elf_start_is_cubin(const unsigned char *start, size_t size);
// Reads no sections, and leaves nothing to close.
bool elf_read_header(ElfFile *elf, Blob file, Damage *damage);
// Close it even after a failure.
bool elf_open(ElfFile *elf, Blob file, Damage *damage);
void elf_close(ElfFile *elf);
// The first section of this name, or NULL.
const ElfSection *elf_find_section(const ElfFile *elf, const char *name);
// False for a stripped file.
bool elf_find_symbols(const ElfFile *elf, Blob *symbols, Blob *names);
