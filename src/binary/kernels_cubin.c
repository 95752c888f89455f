// The kernels of a cubin. Each is a marked symbol, with a section of code to itself.
#include "base/arena.h"
#include "binary/elf_file.h"
#include "binary/kernel_table.h"

enum { SYMBOL_IS_KERNEL = 0x10 }; // in its `other` field
enum { SECTION_PLAIN_RELOCATIONS = 9, PLAIN_RELOCATION_SIZE = 16 };
enum { CALL_CALLER = 0, CALL_CALLEE = 4, CALL_SIZE = 8 };

typedef struct {
    ElfFile elf;
    const unsigned char *symbols;
    size_t symbol_count;
    Blob names;
    bool *calls_trap; // for each section; NULL until a kernel is found that only calls
} Cubin;

static const unsigned char *bytes_of(Blob in_memory) {
    return in_memory.memory + in_memory.start;
}

static const char *symbol_name(const Cubin *cubin, size_t index) {
    if (index >= cubin->symbol_count)
        return "";
    uint32_t offset = read_u32(cubin->symbols + index * SYMBOL_SIZE + SYMBOL_NAME);
    if (offset >= cubin->names.size)
        return "";
    return (const char *)bytes_of(cubin->names) + offset;
}

static size_t symbol_section(const Cubin *cubin, size_t index) {
    if (index >= cubin->symbol_count)
        return 0;
    return read_u16(cubin->symbols + index * SYMBOL_SIZE + SYMBOL_SECTION);
}

static void note_call(Cubin *cubin, size_t caller_section, size_t callee_symbol) {
    if (caller_section < cubin->elf.sections.count &&
        function_traps(symbol_name(cubin, callee_symbol)))
        cubin->calls_trap[caller_section] = true;
}

static void note_relocations(Cubin *cubin, const ElfSection *section, size_t relocation_size) {
    const unsigned char *bytes = bytes_of(section->bytes);
    for (size_t at = 0; at + relocation_size <= section->bytes.size; at += relocation_size)
        note_call(cubin, section->info, read_u32(bytes + at + RELOCATION_SYMBOL));
}

static void note_call_graph(Cubin *cubin, const ElfSection *section) {
    const unsigned char *bytes = bytes_of(section->bytes);
    for (size_t at = 0; at + CALL_SIZE <= section->bytes.size; at += CALL_SIZE)
        note_call(cubin, symbol_section(cubin, read_u32(bytes + at + CALL_CALLER)),
                  read_u32(bytes + at + CALL_CALLEE));
}

// Some toolkits show a call as a relocation in the caller, and others in a table of all calls.
static void find_calls_that_trap(Cubin *cubin) {
    cubin->calls_trap = arena_array(cubin->elf.sections.count, sizeof(bool));
    uint64_t read = 0;
    FOR_EACH (section, cubin->elf.sections) {
        // Only sections that overlap could add up to more than the file.
        if (read > cubin->elf.file.size)
            return;
        if (section->type == SECTION_RELOCATIONS)
            note_relocations(cubin, section, RELOCATION_SIZE);
        else if (section->type == SECTION_PLAIN_RELOCATIONS)
            note_relocations(cubin, section, PLAIN_RELOCATION_SIZE);
        else if (text_equal(section->name, ".nv.callgraph"))
            note_call_graph(cubin, section);
        else
            continue;
        read += section->bytes.size;
    }
}

static Body body_in_section(Cubin *cubin, size_t section, Capability cc) {
    if (section >= cubin->elf.sections.count)
        return BODY_UNKNOWN;
    Body body = body_of_machine_code(cubin->elf.sections.items[section].bytes, cc);
    if (body != BODY_CALLS)
        return body;
    if (!cubin->calls_trap)
        find_calls_that_trap(cubin);
    if (cubin->calls_trap[section])
        return BODY_TRAPS;
    return BODY_WORKS;
}

static bool find_symbols(Cubin *cubin) {
    Blob symbols;
    if (!elf_find_symbols(&cubin->elf, &symbols, &cubin->names))
        return false;
    cubin->symbols = bytes_of(symbols);
    cubin->symbol_count = symbols.size / SYMBOL_SIZE;
    return cubin->names.size > 0 && bytes_of(cubin->names)[cubin->names.size - 1] == '\0';
}

static bool add_kernels(KernelTable *table, size_t column, Cubin *cubin, Capability cc) {
    uint64_t name_bytes = 0;
    for (size_t i = 0; i < cubin->symbol_count; i++) {
        const unsigned char *symbol = cubin->symbols + i * SYMBOL_SIZE;
        bool is_function = (symbol[SYMBOL_INFO] & SYMBOL_TYPE_MASK) == SYMBOL_TYPE_FUNCTION;
        size_t section = symbol_section(cubin, i);
        if (!is_function || !(symbol[SYMBOL_OTHER] & SYMBOL_IS_KERNEL) || section == 0)
            continue;
        // Only names that overlap could add up to more than the file.
        const char *name = symbol_name(cubin, i);
        name_bytes += strlen(name);
        if (name_bytes > cubin->elf.file.size)
            return false;
        kernel_table_set(table, name, column, body_in_section(cubin, section, cc));
    }
    return true;
}

bool kernel_table_add_cubin(KernelTable *table, size_t column, Blob cubin, Capability cc) {
    Cubin opened = {0};
    Damage damage;
    bool ok = elf_open(&opened.elf, cubin, &damage) && find_symbols(&opened) &&
              add_kernels(table, column, &opened, cc);
    elf_close(&opened.elf);
    return ok;
}

// The section table comes last in a cubin, but the names of the sections follow the header. The
// names of the symbols come next, and both lists start with the same name.
bool cubin_function_names(const unsigned char *start, size_t size, Strings *names) {
    static const char FIRST_NAMES[] = "\0.shstrtab";
    *names = (Strings){0};
    if (size < ELF_HEADER_SIZE + sizeof FIRST_NAMES ||
        memcmp(start + ELF_HEADER_SIZE, FIRST_NAMES, sizeof FIRST_NAMES) != 0)
        return false;
    const char *name = (const char *)start + ELF_HEADER_SIZE + sizeof FIRST_NAMES;
    const char *end = (const char *)start + size;
    const char *terminator;
    while ((terminator = memchr(name, '\0', (size_t)(end - name)))) {
        if (text_equal(name, FIRST_NAMES + 1))
            return true;
        const char *function = text_after(name, ".text.");
        if (function)
            VEC_PUSH(*names, function);
        name = terminator + 1;
    }
    return false;
}
