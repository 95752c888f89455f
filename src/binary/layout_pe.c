// Finds the sections with GPU code in a Windows image or object.
#include "binary/layout.h"
#include "binary/pe_file.h"

// The names are those of ELF, cut to eight bytes.
#define LOADED_SECTION ".nv_fatb"
#define RELOCATABLE_SECTION "__nv_rel"
#define WRAPPER_SECTION ".nvFatBi"

// The linker may pad between wrappers, by multiples of this.
enum { WRAPPER_ALIGNMENT = 8 };

static const PeSection *find_section(const PeFile *pe, const char *name) {
    FOR_EACH (section, pe->sections)
        if (text_equal(section->name, name))
            return section;
    return NULL;
}

// In an object, the base, the section's address and the pointer are all zero.
static void find_links(Layout *layout, const PeFile *pe) {
    const PeSection *code = find_section(pe, LOADED_SECTION);
    const PeSection *section = find_section(pe, WRAPPER_SECTION);
    if (!code || !section)
        return;
    Records words = records_of(section->bytes, WRAPPER_ALIGNMENT);
    const unsigned char *word;
    while ((word = records_next(&words))) {
        if (!wrapper_is_of_a_link(word))
            continue;
        const unsigned char *pointer = records_next(&words);
        if (!pointer)
            return;
        layout_add_link(layout, code->bytes.start + (read_u64(pointer) - pe->base - code->address));
    }
}

static void describe(Layout *layout, const PeFile *pe) {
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
    find_links(layout, pe);
}

bool layout_of_pe(Layout *layout, Blob file, Damage *damage) {
    PeFile pe;
    bool ok = pe_open_image(&pe, file, damage);
    if (ok)
        describe(layout, &pe);
    pe_close(&pe);
    return ok;
}

bool layout_of_coff(Layout *layout, Blob file, Damage *damage) {
    PeFile pe;
    bool ok = pe_open_object(&pe, file, damage);
    if (ok)
        describe(layout, &pe);
    pe_close(&pe);
    return ok;
}
