// Finds the GPU code in an executable, a shared library, an object or a cubin.
#include "binary/gpu_code.h"

enum {
    WRAPPER_SIZE = 24,
    WRAPPER_MAGIC = 0x466243b1,
    WRAPPER_DEVICE_LINKED = 2,
    WRAPPER_POINTER = 8,
    MOST_LINKS = 256
};
enum { RELOCATIONS_AT_ONCE = 1024 };

#ifndef EM_CUDA // glibc 2.17 lacks it
#define EM_CUDA 190
#endif

// Some linkers leave a pointer empty in the file, and give its value only in a relocation.
static uint64_t relocated_value(const ElfFile *elf, uint64_t address) {
    for (size_t i = 0; i < elf->section_count; i++) {
        Blob table = elf_section_data(elf, &elf->sections[i]);
        Elf64_Rela entries[RELOCATIONS_AT_ONCE];
        for (uint64_t at = 0; elf->sections[i].sh_type == SHT_RELA && at < table.size;
             at += sizeof entries) {
            size_t size = table.size - at < sizeof entries ? table.size - at : sizeof entries;
            size = blob_read(table, at, entries, size) ? size : 0;
            for (size_t e = 0; e < size / sizeof *entries; e++)
                if (entries[e].r_offset == address)
                    return (uint64_t)entries[e].r_addend;
        }
    }
    return 0;
}

// The offsets in .nv_fatbin of the containers that a device link made. An object has at most one.
static Offsets find_linked(const ElfFile *elf, const Elf64_Shdr *fatbin) {
    Offsets linked = {0};
    for (size_t i = 0; i < elf->section_count; i++) {
        const Elf64_Shdr *section = &elf->sections[i];
        if (!text_equal(elf_section_name(elf, section), ".nvFatBinSegment"))
            continue;
        unsigned char wrapper[WRAPPER_SIZE];
        for (uint64_t at = 0; linked.count < MOST_LINKS && blob_read(elf_section_data(elf, section),
                                                                     at, wrapper, sizeof wrapper);
             at += sizeof wrapper) {
            if (read_u32(wrapper) != WRAPPER_MAGIC ||
                read_u32(wrapper + 4) != WRAPPER_DEVICE_LINKED)
                continue;
            uint64_t address = read_u64(wrapper + WRAPPER_POINTER);
            if (!address && elf->header.e_type != ET_REL)
                address = relocated_value(elf, section->sh_addr + at + WRAPPER_POINTER);
            VEC_PUSH(linked, address - fatbin->sh_addr);
        }
    }
    return linked;
}

static size_t count_containers(const Reading *reading) {
    size_t count = 0;
    FOR_EACH (shape, reading->file.shapes)
        count += shape->count;
    return count;
}

// cuFFT, and programs that use the driver API, keep their code among ordinary data.
static void search_data(Reading *reading, const ElfFile *elf) {
    if (!elf->section_count && elf->header.e_type != ET_CORE && elf->header.e_version)
        fatbin_search(reading, elf->file);
    uint64_t searched = 0; // sections never overlap, except to waste a reader's time
    for (size_t i = 0; i < elf->section_count && searched <= elf->file.size; i++) {
        const Elf64_Shdr *section = &elf->sections[i];
        if (section->sh_type == SHT_PROGBITS &&
            (section->sh_flags & (SHF_ALLOC | SHF_EXECINSTR)) == SHF_ALLOC &&
            !text_is_among(elf_section_name(elf, section), ".nv_fatbin __nv_relfatbin .eh_frame")) {
            fatbin_search(reading, elf_section_data(elf, section));
            searched += section->sh_size;
        }
    }
}

static bool read_host_file(Reading *reading, const ElfFile *elf) {
    size_t before = count_containers(reading);
    for (size_t i = 0; i < elf->section_count; i++) {
        const Elf64_Shdr *section = &elf->sections[i];
        const char *name = elf_section_name(elf, section);
        Blob data = elf_section_data(elf, section);
        if (text_equal(name, ".nv_fatbin") &&
            !fatbin_read_all(reading, data, ROLE_LOADED, find_linked(elf, section)))
            return false;
        if (text_equal(name, "__nv_relfatbin") &&
            !fatbin_read_all(reading, data, ROLE_RELOCATABLE, (Offsets){0}))
            return false;
    }
    if (count_containers(reading) == before)
        search_data(reading, elf);
    return true;
}

static bool read_cubin(Reading *reading, const ElfFile *elf) {
    CodeFacts facts = cubin_facts(elf);
    if (!capability_valid(facts.code.target.cc))
        return reading_damaged(reading, elf->file, offsetof(Elf64_Ehdr, e_flags),
                               "the cubin names no architecture");
    reading_add_bare_code(reading, &facts, elf->file.size);
    return true;
}

bool elf_read(Reading *reading, Blob file) {
    ElfFile elf;
    bool ok = elf_open(&elf, file, reading) &&
              (elf.header.e_machine == EM_CUDA ? read_cubin : read_host_file)(reading, &elf);
    elf_close(&elf);
    return ok;
}
