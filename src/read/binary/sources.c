// Under -lineinfo or -G, a container names its source. Otherwise an ELF file's symbols may: each
// object's local symbols follow one that names the text that nvcc gave the host compiler.
#include "read/binary/sources.h"

#include "base/arena.h"
#include "read/binary/host/elf_file.h"

enum { LONGEST_SYMBOL_NAME = 1024, FIRST_MARK_CAPACITY = 64 };

typedef struct SourceMark {
    uint64_t container; // its file offset
    uint32_t name;      // the offset of the object's name
} SourceMark;

// Empty when it cannot be read.
static char *short_text_at(Blob bytes, uint64_t offset) {
    char text[LONGEST_SYMBOL_NAME + 1];
    text[blob_read_some(bytes, offset, text, LONGEST_SYMBOL_NAME)] = '\0';
    return text_copy(text);
}

// From "tmpxft_00007fed_00000000-6_k.compute_90.cudafe1.cpp" to "k.cu". The true ending is lost.
static const char *source_of_host_text(char *name) {
    if (text_ends(name, ".cu"))
        return name; // as clang has it
    if (!text_ends(name, ".cudafe1.cpp"))
        return NULL;
    name[strlen(name) - strlen(".cudafe1.cpp")] = '\0';
    char *last_dot = strrchr(name, '.');
    if (last_dot && text_starts(last_dot, ".compute_"))
        *last_dot = '\0';
    const char *stem = name;
    const char *serial = strchr(name, '-');
    if (text_starts(name, "tmpxft_") && serial && strchr(serial, '_'))
        stem = strchr(serial, '_') + 1;
    return text_format("%s.cu", stem);
}

// The section of the symbol, when that holds containers; else NULL.
static const ElfSection *code_section_of(const ElfFile *elf, const unsigned char *symbol) {
    size_t index = read_u16(symbol + SYMBOL_SECTION);
    if (index >= elf->sections.count)
        return NULL;
    const ElfSection *section = &elf->sections.items[index];
    return text_is_among(section->name, ".nv_fatbin __nv_relfatbin") ? section : NULL;
}

static void read_marks(SourceFinder *sources, const ElfFile *elf) {
    Blob table;
    if (!elf_find_symbols(elf, &table, &sources->names))
        return;
    size_t capacity = 0;
    uint32_t object = 0;
    RowCursor symbols = rows_of_table(table, SYMBOL_SIZE);
    const unsigned char *symbol;
    // The local symbols come first, and their binding is 0.
    while ((symbol = rows_next(&symbols)) && symbol[SYMBOL_INFO] <= SYMBOL_TYPE_MASK) {
        if (symbol[SYMBOL_INFO] == SYMBOL_TYPE_FILE)
            object = read_u32(symbol + SYMBOL_NAME);
        if (symbol[SYMBOL_INFO] > SYMBOL_TYPE_OBJECT)
            continue;
        const ElfSection *section = code_section_of(elf, symbol);
        if (!section)
            continue;
        if (sources->mark_count == capacity) {
            capacity = capacity * 2 + FIRST_MARK_CAPACITY;
            sources->marks = heap_resize(sources->marks, capacity * sizeof(SourceMark));
        }
        uint64_t offset = read_u64(symbol + SYMBOL_VALUE) - section->address;
        sources->marks[sources->mark_count++] = (SourceMark){section->bytes.start + offset, object};
    }
}

static int compare_marks(const void *first, const void *second) {
    const SourceMark *a = first;
    const SourceMark *b = second;
    return (a->container > b->container) - (a->container < b->container);
}

static void read_symbols(SourceFinder *sources) {
    ElfFile elf;
    Damage damage;
    if (elf_open(&elf, sources->file, &damage))
        read_marks(sources, &elf);
    elf_close(&elf);
    if (sources->mark_count)
        qsort(sources->marks, sources->mark_count, sizeof(SourceMark), compare_marks);
}

const char *sources_find(SourceFinder *sources, const Container *container) {
    // The result of a device link lists the names of all its pieces.
    if (container->role == ROLE_LINKED)
        return NULL;
    const char *identifier = text_trim(short_text_at(container->identifier, 0));
    if (*identifier)
        return identifier;
    if (sources->kind == BINARY_ELF && !sources->tried)
        read_symbols(sources);
    sources->tried = true;
    if (!sources->mark_count)
        return NULL;
    SourceMark wanted = {.container = container->bytes.start};
    const SourceMark *mark =
        bsearch(&wanted, sources->marks, sources->mark_count, sizeof wanted, compare_marks);
    return mark ? source_of_host_text(short_text_at(sources->names, mark->name)) : NULL;
}

void sources_release(SourceFinder *sources) {
    free(sources->marks);
}
