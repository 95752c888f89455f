#include "binary/cubin_start.h"

#include "base/text.h"
#include "binary/elf_file.h"

// Both lists of names start with an empty one, and then this.
#define FIRST_NAME ".shstrtab"

enum { SYMBOL_ALIGNMENT = 8 };
// A kernel without a body takes a few hundred bytes, with its padding and any message.
enum { SHORTEST_LONG_KERNEL = 2 << 10 };

// Each of the readers takes one item, and is false when the bytes end within it.
static bool read_header(CubinStart *start, const unsigned char *bytes, size_t size) {
    static const char FIRST_NAMES[] = "\0" FIRST_NAME;
    if (size < ELF_HEADER_SIZE + sizeof FIRST_NAMES)
        return false;
    start->is_unfamiliar = memcmp(bytes + ELF_HEADER_SIZE, FIRST_NAMES, sizeof FIRST_NAMES) != 0;
    start->at = ELF_HEADER_SIZE + sizeof FIRST_NAMES;
    start->part = PART_SECTION_NAMES;
    return true;
}

// The names of the symbols end where the zeros of the first symbol begin.
static bool read_name(CubinStart *start, const unsigned char *bytes, size_t size) {
    const char *name = (const char *)bytes + start->at;
    const char *end = memchr(name, '\0', size - start->at);
    if (!end)
        return false;
    if (start->part == PART_SYMBOL_NAMES && name == end) {
        start->symbol_names_end = start->at;
        start->at = (start->at + SYMBOL_ALIGNMENT - 1) / SYMBOL_ALIGNMENT * SYMBOL_ALIGNMENT;
        start->part = PART_SYMBOLS;
        return true;
    }
    if (start->part == PART_SECTION_NAMES && text_starts(name, ".text."))
        VEC_PUSH(start->functions, start->at + strlen(".text."));
    if (start->part == PART_SECTION_NAMES && text_equal(name, FIRST_NAME)) {
        start->symbol_names = start->at - 1;
        start->part = PART_SYMBOL_NAMES;
    }
    start->at += (size_t)(end - name) + 1;
    return true;
}

static bool is_long_kernel(const unsigned char *symbol) {
    return (symbol[SYMBOL_INFO] & SYMBOL_TYPE_MASK) == SYMBOL_TYPE_FUNCTION &&
           (symbol[SYMBOL_OTHER] & SYMBOL_IS_KERNEL) &&
           read_u64(symbol + SYMBOL_BYTE_COUNT) >= SHORTEST_LONG_KERNEL;
}

// Nothing gives the count of the symbols, so they end at what does not point to a name's start.
static bool read_symbol(CubinStart *start, const unsigned char *bytes, size_t size) {
    if (start->at + SYMBOL_SIZE > size)
        return false;
    const unsigned char *symbol = bytes + start->at;
    size_t name = start->symbol_names + read_u32(symbol + SYMBOL_NAME);
    if (name >= start->symbol_names_end || (name > start->symbol_names && bytes[name - 1]))
        start->part = PART_REST;
    else if (is_long_kernel(symbol))
        VEC_PUSH(start->long_kernels, name);
    if (start->long_kernels.count > start->functions.count)
        start->is_unfamiliar = true;
    start->at += SYMBOL_SIZE;
    return true;
}

static bool read_item(CubinStart *start, const unsigned char *bytes, size_t size) {
    if (start->part == PART_HEADER)
        return read_header(start, bytes, size);
    if (start->part == PART_SYMBOLS)
        return read_symbol(start, bytes, size);
    return read_name(start, bytes, size);
}

bool cubin_start_read(CubinStart *start, const unsigned char *bytes, size_t size, CubinPart goal) {
    while (!start->is_unfamiliar && start->part < goal)
        if (!read_item(start, bytes, size))
            return false;
    return !start->is_unfamiliar;
}
