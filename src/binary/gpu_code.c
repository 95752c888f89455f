#include "binary/gpu_code.h"

#include "model/toolkit.h"

enum {
    OLD_LAYOUT_LAST_ABI = 7,
    OLD_LAYOUT_SPECIFIC = 0x800,
    NOTE_SIZE = 1024,
    PTX_START_SIZE = 4 << 20
};

// The note holds ptxas's version and options. Since 13.0, nothing else in a cubin shows its suffix.
static void read_toolkit_note(Blob note, CodeFacts *facts) {
    char text[NOTE_SIZE + 1] = "";
    size_t size = note.size < NOTE_SIZE ? note.size : NOTE_SIZE;
    blob_read(note, 0, text, size);
    for (size_t i = 0; i < size; i++)
        text[i] = (char)(text[i] ? text[i] : ' ');
    const char *release = text_past(text, "release "), *arch = text_past(text, "-arch sm_");
    Target named;
    if (release)
        version_scan(&release, &facts->toolkit);
    if (arch && target_scan(&arch, &named) &&
        capability_compare(named.cc, facts->code.target.cc) == 0)
        facts->code.target = named;
}

CodeFacts cubin_facts(const ElfFile *cubin) {
    const Elf64_Ehdr *header = &cubin->header;
    CodeFacts facts = {0};
    bool old_layout = header->e_ident[EI_ABIVERSION] <= OLD_LAYOUT_LAST_ABI;
    facts.code.target.cc =
        capability_from_number((int)(header->e_flags >> (old_layout ? 0 : 8) & 0xff));
    if (old_layout && header->e_flags & OLD_LAYOUT_SPECIFIC)
        facts.code.target.variant = VARIANT_SPECIFIC;
    if (old_layout && header->e_version >= 90 && header->e_version < 130)
        facts.toolkit = (Version){(int)header->e_version / 10, (int)header->e_version % 10};
    for (size_t i = 0; i < cubin->section_count; i++) {
        const char *name = elf_section_name(cubin, &cubin->sections[i]);
        facts.has_content |= text_starts(name, ".text.") || text_starts(name, ".nv.global") ||
                             text_equal(name, ".nv.constant3");
        if (text_equal(name, ".note.nv.tkinfo"))
            read_toolkit_note(elf_section_data(cubin, &cubin->sections[i]), &facts);
    }
    return facts;
}

// What follows the directive where a line starts with it, or NULL.
static const char *after_directive(const char *text, const char *directive) {
    for (const char *line = text; line; line = strchr(line, '\n')) {
        const char *rest = text_after(line += strspn(line, BLANKS), directive);
        if (rest)
            return rest + strspn(rest, " \t");
    }
    return NULL;
}

bool ptx_facts(const char *text, CodeFacts *facts) {
    const char *version = after_directive(text, ".version"),
               *target = after_directive(text, ".target");
    target = target ? text_after(target, "sm_") : NULL;
    *facts = (CodeFacts){.has_content = strstr(text, ".entry") || strstr(text, ".func") ||
                                        strstr(text, ".global") || strstr(text, ".const")};
    if (!version || !target || !version_scan(&version, &facts->code.ptx) ||
        !target_scan(&target, &facts->code.target))
        return false;
    facts->code.target.kind = CODE_PTX;
    return true;
}

void reading_add_bare_code(Reading *reading, const CodeFacts *facts, uint64_t size) {
    Code code = facts->code;
    code.size = size;
    reading_saw_toolkit(reading, facts->toolkit);
    if (facts->has_content)
        reading_add_container(reading, ROLE_LOADED, (Codes){&code, 1, 1});
}

bool ptx_read(Reading *reading, Blob file) {
    Blob start = file;
    CodeFacts facts;
    start.size = file.size < PTX_START_SIZE ? file.size : PTX_START_SIZE;
    char *text = (char *)blob_load(start);
    bool ok = text && ptx_facts(text, &facts);
    free(text);
    if (!ok)
        return reading_damaged(reading, file, 0, "PTX must start with .version and .target");
    facts.has_content |= start.size < file.size;
    reading_add_bare_code(reading, &facts, file.size);
    return true;
}
