#include "binary/code_facts.h"

// The ELF header of a cubin has had two layouts.
enum { OLD_LAYOUT_LAST_ABI = 7, OLD_LAYOUT_SPECIFIC = 0x800, NEW_LAYOUT_SHIFT = 8 };
enum { ARCHITECTURE_MASK = 0xff };
// The old layout gives the toolkit as 10 * major + minor.
enum { OLD_LAYOUT_FIRST_TOOLKIT = 90, OLD_LAYOUT_LAST_TOOLKIT = 129 };
enum { NOTE_SIZE = 1024 };

static void read_header(const ElfFile *cubin, CodeFacts *facts) {
    Target *target = &facts->code.target;
    if (cubin->abi_version > OLD_LAYOUT_LAST_ABI) {
        target->cc =
            capability_from_number((int)(cubin->flags >> NEW_LAYOUT_SHIFT & ARCHITECTURE_MASK));
        return;
    }
    target->cc = capability_from_number((int)(cubin->flags & ARCHITECTURE_MASK));
    if (cubin->flags & OLD_LAYOUT_SPECIFIC)
        target->variant = VARIANT_SPECIFIC;
    if (cubin->version >= OLD_LAYOUT_FIRST_TOOLKIT && cubin->version <= OLD_LAYOUT_LAST_TOOLKIT)
        facts->toolkit = (Version){(int)cubin->version / 10, (int)cubin->version % 10};
}

// The note holds ptxas's version and options. Since 13.0, nothing else in a cubin shows its suffix.
static void read_toolkit_note(Blob note, CodeFacts *facts) {
    char text[NOTE_SIZE + 1];
    size_t size = blob_read_some(note, 0, text, NOTE_SIZE);
    for (size_t i = 0; i < size; i++)
        if (text[i] == '\0')
            text[i] = ' ';
    text[size] = '\0';

    const char *release = text_past(text, "release ");
    if (release)
        version_scan(&release, &facts->toolkit);
    const char *number = text_past(text, "-arch sm_");
    Target named;
    if (!number || !target_scan(&number, &named))
        return;
    if (capability_compare(named.cc, facts->code.target.cc) == 0)
        facts->code.target = named;
}

static bool holds_variables(const char *section_name) {
    return text_starts(section_name, ".nv.global") || text_equal(section_name, ".nv.constant3");
}

CodeFacts cubin_facts(const ElfFile *cubin) {
    CodeFacts facts = {0};
    read_header(cubin, &facts);
    FOR_EACH (section, cubin->sections) {
        if (text_starts(section->name, ".text."))
            facts.has_kernel = true;
        if (facts.has_kernel || holds_variables(section->name))
            facts.has_content = true;
    }
    if (elf_find_section(cubin, ".text." TILE_PLACEHOLDER)) {
        facts.has_kernel = false;
        facts.has_content = false;
    }
    const ElfSection *note = elf_find_section(cubin, ".note.nv.tkinfo");
    if (note)
        read_toolkit_note(note->bytes, &facts);
    return facts;
}
