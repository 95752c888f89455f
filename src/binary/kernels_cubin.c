// The kernels of a cubin. Each is a marked symbol, with a section of code to itself.
#include "base/arena.h"
#include "binary/elf_file.h"
#include "binary/kernel_table.h"
#include "binary/machine_code.h"

enum { SECTION_PLAIN_RELOCATIONS = 9, PLAIN_RELOCATION_SIZE = 16 };
enum { CALL_CALLER = 0, CALL_CALLEE = 4, CALL_SIZE = 8 };

typedef struct {
    ElfFile elf;
    const unsigned char *symbols;
    size_t symbol_count;
    Blob names;
    Traces *calls; // of what each section calls; NULL until they are needed
} Cubin;

static const char *symbol_name(const Cubin *cubin, size_t index) {
    if (index >= cubin->symbol_count)
        return "";
    uint32_t offset = read_u32(cubin->symbols + index * SYMBOL_SIZE + SYMBOL_NAME);
    if (offset >= cubin->names.size)
        return "";
    return (const char *)blob_bytes(cubin->names) + offset;
}

static size_t symbol_section(const Cubin *cubin, size_t index) {
    if (index >= cubin->symbol_count)
        return 0;
    return read_u16(cubin->symbols + index * SYMBOL_SIZE + SYMBOL_SECTION);
}

static bool is_function(const Cubin *cubin, size_t index) {
    if (index >= cubin->symbol_count)
        return false;
    unsigned info = cubin->symbols[index * SYMBOL_SIZE + SYMBOL_INFO];
    return (info & SYMBOL_TYPE_MASK) == SYMBOL_TYPE_FUNCTION;
}

// A function in the caller's own section is read along with the caller.
static void note_call(Cubin *cubin, size_t caller_section, size_t callee) {
    if (caller_section >= cubin->elf.sections.count || !is_function(cubin, callee) ||
        symbol_section(cubin, callee) == caller_section)
        return;
    traces_add(&cubin->calls[caller_section], effect_of_calling(symbol_name(cubin, callee)));
}

static void note_relocations(Cubin *cubin, const ElfSection *section, size_t relocation_size) {
    const unsigned char *bytes = blob_bytes(section->bytes);
    for (size_t at = 0; at + relocation_size <= section->bytes.size; at += relocation_size)
        note_call(cubin, section->info, read_u32(bytes + at + RELOCATION_SYMBOL));
}

static void note_call_graph(Cubin *cubin, const ElfSection *section) {
    const unsigned char *bytes = blob_bytes(section->bytes);
    for (size_t at = 0; at + CALL_SIZE <= section->bytes.size; at += CALL_SIZE)
        note_call(cubin, symbol_section(cubin, read_u32(bytes + at + CALL_CALLER)),
                  read_u32(bytes + at + CALL_CALLEE));
}

// Some toolkits show a call as a relocation in the caller, and others in a table of all calls.
static void find_calls(Cubin *cubin) {
    cubin->calls = arena_array(cubin->elf.sections.count, sizeof(Traces));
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

static Body body_in_section(Cubin *cubin, size_t section, const Encoding *encoding) {
    if (!encoding || section >= cubin->elf.sections.count)
        return BODY_UNKNOWN;
    Blob code = cubin->elf.sections.items[section].bytes;
    RunEnd end = machine_code_run(encoding, code);
    if (end == RUN_GOES_ON)
        return BODY_UNKNOWN;
    Traces traces = machine_code_traces(encoding, code);
    if (traces.stores && end != RUN_CALLS)
        return body_of(end, traces);

    if (!cubin->calls)
        find_calls(cubin);
    Traces calls = cubin->calls[section];
    if (end == RUN_CALLS && calls.traps)
        return BODY_TRAPS;
    traces.prints |= calls.prints;
    traces.traps |= calls.traps;
    traces.hides_more |= calls.hides_more;
    return body_of(end, traces);
}

static bool find_symbols(Cubin *cubin) {
    Blob symbols;
    if (!elf_find_symbols(&cubin->elf, &symbols, &cubin->names))
        return false;
    cubin->symbols = blob_bytes(symbols);
    cubin->symbol_count = symbols.size / SYMBOL_SIZE;
    return cubin->names.size > 0 && blob_bytes(cubin->names)[cubin->names.size - 1] == '\0';
}

static bool add_kernels(KernelTable *table, size_t column, Cubin *cubin, Capability cc) {
    const Encoding *encoding = encoding_of(cc);
    uint64_t name_bytes = 0;
    for (size_t i = 0; i < cubin->symbol_count; i++) {
        const unsigned char *symbol = cubin->symbols + i * SYMBOL_SIZE;
        size_t section = symbol_section(cubin, i);
        if (!is_function(cubin, i) || !(symbol[SYMBOL_OTHER] & SYMBOL_IS_KERNEL) || section == 0)
            continue;
        // Only names that overlap could add up to more than the file.
        const char *name = symbol_name(cubin, i);
        name_bytes += strlen(name);
        if (name_bytes > cubin->elf.file.size)
            return false;
        kernel_table_set(table, name, column, body_in_section(cubin, section, encoding));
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
