// Finds the sections with GPU code in an ELF program, shared library or object.
#include "binary/elf_file.h"
#include "binary/layout.h"

enum { RELOCATION_ADDRESS = 0, RELOCATION_ADDEND = 16, RELOCATION_SIZE = 24 };

static bool find_relocation(Blob table, uint64_t address, uint64_t *value) {
    Records relocations = records_of(table, RELOCATION_SIZE);
    const unsigned char *relocation;
    while ((relocation = records_next(&relocations))) {
        if (read_u64(relocation + RELOCATION_ADDRESS) == address) {
            *value = read_u64(relocation + RELOCATION_ADDEND);
            return true;
        }
    }
    return false;
}

// Some linkers leave a pointer empty in the file, and give its value only in a relocation.
static uint64_t relocated_pointer(const ElfFile *elf, uint64_t address) {
    uint64_t value = 0;
    FOR_EACH (section, elf->sections)
        if (section->type == SECTION_RELOCATIONS &&
            find_relocation(section->bytes, address, &value))
            break;
    return value;
}

// In an object, the pointer and the section's address are both zero: it has at most one link.
static void find_links(Layout *layout, const ElfFile *elf) {
    const ElfSection *code = elf_find_section(elf, ".nv_fatbin");
    const ElfSection *section = elf_find_section(elf, ".nvFatBinSegment");
    if (!code || !section)
        return;
    Records wrappers = records_of(section->bytes, WRAPPER_SIZE);
    for (uint64_t address = section->address; layout->link_count < MOST_LINKS;
         address += WRAPPER_SIZE) {
        const unsigned char *wrapper = records_next(&wrappers);
        if (!wrapper)
            return;
        if (!wrapper_is_of_a_link(wrapper))
            continue;
        uint64_t pointer = read_u64(wrapper + WRAPPER_POINTER);
        if (!pointer && elf->type != ELF_OBJECT)
            pointer = relocated_pointer(elf, address + WRAPPER_POINTER);
        layout_add_link(layout, code->bytes.start + (pointer - code->address));
    }
}

static bool holds_plain_data(const ElfSection *section) {
    if (section->type != SECTION_PROGRAM_BITS || text_equal(section->name, ".eh_frame"))
        return false;
    return (section->flags & SECTION_IS_LOADED) && !(section->flags & SECTION_IS_EXECUTABLE);
}

static void find_regions(Layout *layout, const ElfFile *elf) {
    if (!elf->sections.count && elf->is_supported && elf->type != ELF_CORE)
        layout_add_region(layout, ROLE_DATA, elf->file);
    FOR_EACH (section, elf->sections) {
        if (text_equal(section->name, ".nv_fatbin"))
            layout_add_region(layout, ROLE_LOADED, section->bytes);
        else if (text_equal(section->name, "__nv_relfatbin"))
            layout_add_region(layout, ROLE_RELOCATABLE, section->bytes);
        else if (holds_plain_data(section))
            layout_add_region(layout, ROLE_DATA, section->bytes);
    }
}

bool layout_of_elf(Layout *layout, Blob file, Damage *damage) {
    ElfFile elf;
    bool ok = elf_open(&elf, file, damage);
    if (ok) {
        find_regions(layout, &elf);
        find_links(layout, &elf);
    }
    elf_close(&elf);
    return ok;
}
