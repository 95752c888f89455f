// The header and the section table of a 64-bit little-endian ELF file.
#pragma once

#include "binary/reading.h"

#include <elf.h>

typedef struct {
    Blob file;
    Elf64_Ehdr header;
    Elf64_Shdr *sections;
    size_t section_count;
    char *names;
    size_t names_size;
} ElfFile;

// A file of another class or byte order opens without sections. Close it even after a failure.
bool elf_open(ElfFile *elf, Blob file, Reading *reading);
void elf_close(ElfFile *elf);
const char *elf_section_name(const ElfFile *elf, const Elf64_Shdr *section);
// Empty for a section that takes no room in the file.
Blob elf_section_data(const ElfFile *elf, const Elf64_Shdr *section);
