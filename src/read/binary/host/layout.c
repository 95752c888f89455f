#include "read/binary/host/layout.h"

#include "base/arena.h"
#include "read/binary/host/elf_file.h"
#include "read/binary/host/pe_file.h"

#define OFFLOADING_SECTION ".llvm.offloading"

enum { WRAPPER_MAGIC = 0x466243b1, WRAPPER_VERSION = 4, VERSION_DEVICE_LINKED = 2 };
enum { FIRST_REGION_CAPACITY = 16 };

enum { MACHINE_X86_64 = 62, MACHINE_AARCH64 = 183 };
// The names are those of ELF, cut to eight bytes.
#define LOADED_SECTION ".nv_fatb"
#define RELOCATABLE_SECTION "__nv_rel"
#define WRAPPER_SECTION ".nvFatBi"
// The linker may pad between wrappers, by multiples of this.
enum { WRAPPER_ALIGNMENT = 8 };

// Needs only the bytes before the pointer.
static bool wrapper_is_of_a_link(const unsigned char *wrapper) {
    return read_u32(wrapper) == WRAPPER_MAGIC &&
           read_u32(wrapper + WRAPPER_VERSION) == VERSION_DEVICE_LINKED;
}

void layout_add_region(HostLayout *layout, ContainerRole role, Blob bytes) {
    if (layout->region_count == layout->region_capacity) {
        layout->region_capacity = layout->region_capacity * 2 + FIRST_REGION_CAPACITY;
        layout->regions =
            heap_resize(layout->regions, layout->region_capacity * sizeof(HostRegion));
    }
    layout->regions[layout->region_count++] = (HostRegion){role, bytes};
}

static void layout_add_link(HostLayout *layout, uint64_t file_offset) {
    if (layout->link_count < MOST_DEVICE_LINKS)
        layout->links[layout->link_count++] = file_offset;
}

bool layout_has_link(const HostLayout *layout, uint64_t file_offset) {
    for (size_t i = 0; i < layout->link_count; i++)
        if (layout->links[i] == file_offset)
            return true;
    return false;
}

void layout_release(HostLayout *layout) {
    free(layout->regions);
}

// Finds the sections with GPU code in an ELF program, shared library or object.

static bool find_relocation(Blob table, uint64_t address, uint64_t *value) {
    RowCursor relocations = rows_of_table(table, RELOCATION_SIZE);
    const unsigned char *relocation;
    while ((relocation = rows_next(&relocations))) {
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
static void find_elf_links(HostLayout *layout, const ElfFile *elf) {
    const ElfSection *code = elf_find_section(elf, ".nv_fatbin");
    const ElfSection *section = elf_find_section(elf, ".nvFatBinSegment");
    if (!code || !section)
        return;
    RowCursor wrappers = rows_of_table(section->bytes, WRAPPER_SIZE);
    for (uint64_t address = section->address; layout->link_count < MOST_DEVICE_LINKS;
         address += WRAPPER_SIZE) {
        const unsigned char *wrapper = rows_next(&wrappers);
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

static bool is_for_unwinding(const ElfSection *section) {
    return text_starts(section->name, ".eh_frame") ||
           text_starts(section->name, ".gcc_except_table");
}

static bool holds_plain_data(const ElfSection *section) {
    if (section->type != SECTION_PROGRAM_BITS || (section->flags & SECTION_IS_EXECUTABLE))
        return false;
    return (section->flags & SECTION_IS_LOADED) && !is_for_unwinding(section);
}

static void find_elf_regions(HostLayout *layout, const ElfFile *elf) {
    if (!elf->sections.count && elf->is_supported && elf->type != ELF_CORE)
        layout_add_region(layout, ROLE_DATA, elf->file);
    FOR_EACH (section, elf->sections) {
        if (text_equal(section->name, ".nv_fatbin"))
            layout_add_region(layout, ROLE_LOADED, section->bytes);
        else if (text_equal(section->name, "__nv_relfatbin"))
            layout_add_region(layout, ROLE_RELOCATABLE, section->bytes);
        else if (holds_plain_data(section) && !text_equal(section->name, OFFLOADING_SECTION))
            layout_add_region(layout, ROLE_DATA, section->bytes);
    }
}

static void find_offloading(HostLayout *layout, const ElfFile *elf) {
    const ElfSection *section = elf_find_section(elf, OFFLOADING_SECTION);
    if (!section)
        return;
    layout->offloading = (HostRegion){ROLE_LOADED, section->bytes};
    if (elf->type == ELF_OBJECT)
        layout->offloading.role = ROLE_RELOCATABLE;
}

static uint64_t mapped_size_of(const ElfFile *elf) {
    uint64_t start = UINT64_MAX;
    uint64_t end = 0;
    FOR_EACH (section, elf->sections) {
        if (!(section->flags & SECTION_IS_LOADED))
            continue;
        if (section->address < start)
            start = section->address;
        if (section->address + section->size > end)
            end = section->address + section->size;
    }
    if (elf->type == ELF_OBJECT || end < start)
        return 0;
    return end - start;
}

static void describe_elf(HostLayout *layout, const ElfFile *elf) {
    if (elf->machine == MACHINE_X86_64)
        layout->cpu = CPU_X86_64;
    if (elf->machine == MACHINE_AARCH64)
        layout->cpu = CPU_AARCH64;
    layout->mapped_size = mapped_size_of(elf);
    find_elf_regions(layout, elf);
    find_elf_links(layout, elf);
    find_offloading(layout, elf);
}

bool layout_of_elf(HostLayout *layout, Blob file, Damage *damage) {
    ElfFile elf;
    bool ok = elf_open(&elf, file, damage);
    if (ok)
        describe_elf(layout, &elf);
    elf_close(&elf);
    return ok;
}

// Finds the sections with GPU code in a Windows image or object.

static const PeSection *find_pe_section(const PeFile *pe, const char *name) {
    FOR_EACH (section, pe->sections)
        if (text_equal(section->name, name))
            return section;
    return NULL;
}

// In an object, the base, the section's address and the pointer are all zero.
static void find_pe_links(HostLayout *layout, const PeFile *pe) {
    const PeSection *code = find_pe_section(pe, LOADED_SECTION);
    const PeSection *section = find_pe_section(pe, WRAPPER_SECTION);
    if (!code || !section)
        return;
    RowCursor words = rows_of_table(section->bytes, WRAPPER_ALIGNMENT);
    const unsigned char *word;
    while ((word = rows_next(&words))) {
        if (!wrapper_is_of_a_link(word))
            continue;
        const unsigned char *pointer = rows_next(&words);
        if (!pointer)
            return;
        layout_add_link(layout, code->bytes.start + (read_u64(pointer) - pe->base - code->address));
    }
}

static void describe_pe(HostLayout *layout, const PeFile *pe) {
    layout->is_for_windows = true;
    layout->mapped_size = pe->mapped_size;
    if (pe->machine == PE_MACHINE_X86_64)
        layout->cpu = CPU_X86_64;
    if (pe->machine == PE_MACHINE_AARCH64)
        layout->cpu = CPU_AARCH64;
    FOR_EACH (section, pe->sections) {
        if (text_equal(section->name, LOADED_SECTION))
            layout_add_region(layout, ROLE_LOADED, section->bytes);
        else if (text_equal(section->name, RELOCATABLE_SECTION))
            layout_add_region(layout, ROLE_RELOCATABLE, section->bytes);
        else if (section->holds_plain_data)
            layout_add_region(layout, ROLE_DATA, section->bytes);
    }
    find_pe_links(layout, pe);
}

bool layout_of_pe(HostLayout *layout, Blob file, Damage *damage) {
    PeFile pe;
    bool ok = pe_open_image(&pe, file, damage);
    if (ok)
        describe_pe(layout, &pe);
    pe_close(&pe);
    return ok;
}

bool layout_of_coff(HostLayout *layout, Blob file, Damage *damage) {
    PeFile pe;
    bool ok = pe_open_object(&pe, file, damage);
    if (ok)
        describe_pe(layout, &pe);
    pe_close(&pe);
    return ok;
}
