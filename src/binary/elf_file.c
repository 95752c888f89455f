#include "binary/elf_file.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "ELF structures are read in place");

enum { LARGEST_TABLE = 64 << 20 };

static bool read_table(ElfFile *elf, Reading *reading) {
    const Elf64_Ehdr *header = &elf->header;
    Elf64_Shdr first; // holds the counts that do not fit the header
    Blob table;
    if (header->e_shentsize != sizeof first ||
        !blob_read(elf->file, header->e_shoff, &first, sizeof first))
        return reading_damaged(
            reading, elf->file, offsetof(Elf64_Ehdr, e_shoff),
            "the ELF section table lies outside the file, which may be cut short");
    uint64_t count = header->e_shnum ? header->e_shnum : first.sh_size;
    if (count > LARGEST_TABLE / sizeof first ||
        !blob_slice(elf->file, header->e_shoff, count * sizeof first, &table) ||
        !(elf->sections = (void *)blob_load(table)))
        return reading_damaged(reading, elf->file, header->e_shoff,
                               "the ELF section table runs past the end of the file");
    for (size_t i = 0; i < count; i++) {
        const Elf64_Shdr *section = &elf->sections[i];
        // A cubin describes its shared and global memory in sections of its own types.
        bool in_file = section->sh_type != SHT_NOBITS && section->sh_type != SHT_NULL &&
                       section->sh_type < SHT_LOPROC;
        if (in_file && !blob_slice(elf->file, section->sh_offset, section->sh_size, &table))
            return reading_damaged(reading, elf->file, header->e_shoff + i * sizeof first,
                                   "an ELF section lies outside the file");
    }
    elf->section_count = count;
    uint64_t names = header->e_shstrndx == SHN_XINDEX ? first.sh_link : header->e_shstrndx;
    table =
        names < count ? elf_section_data(elf, &elf->sections[names]) : (Blob){.size = UINT64_MAX};
    if (table.size > LARGEST_TABLE || !(elf->names = (char *)blob_load(table)))
        return reading_damaged(reading, elf->file, offsetof(Elf64_Ehdr, e_shstrndx),
                               "the ELF section names are missing");
    elf->names_size = table.size;
    return true;
}

bool elf_open(ElfFile *elf, Blob file, Reading *reading) {
    *elf = (ElfFile){.file = file};
    const unsigned char *identity = elf->header.e_ident;
    bool identified = blob_read(file, 0, elf->header.e_ident, EI_NIDENT);
    if (identified && (identity[EI_CLASS] == ELFCLASS32 || identity[EI_DATA] == ELFDATA2MSB))
        return true;
    if (!blob_read(file, 0, &elf->header, sizeof elf->header) ||
        memcmp(identity, ELFMAG, SELFMAG) != 0)
        return reading_damaged(reading, file, 0, "the ELF header is cut short or wrong");
    return !elf->header.e_shoff || read_table(elf, reading);
}

void elf_close(ElfFile *elf) {
    free(elf->sections);
    free(elf->names);
}

const char *elf_section_name(const ElfFile *elf, const Elf64_Shdr *section) {
    return section->sh_name < elf->names_size ? elf->names + section->sh_name : "";
}

Blob elf_section_data(const ElfFile *elf, const Elf64_Shdr *section) {
    Blob data = {.fd = -1};
    if (section->sh_type != SHT_NOBITS)
        blob_slice(elf->file, section->sh_offset, section->sh_size, &data);
    return data;
}
