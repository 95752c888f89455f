#include "read/binary/host/pe_file.h"

#include "base/arena.h"
#include "base/text.h"

#define PE_SIGNATURE "PE\0\0"
#define BIG_OBJECT_ID "\xc7\xa1\xba\xd1\xee\xba\xa9\x4b\xaf\x20\xfa\xf6\x6a\xa4\xdc\xb8"

enum { DOS_SIGNATURE_OFFSET = 60, DOS_HEADER_SIZE = 64, PE_SIGNATURE_SIZE = 4 };

// The header that images and ordinary objects share.
enum {
    PE_HEADER_MACHINE = 0,
    PE_HEADER_SECTION_COUNT = 2,
    PE_HEADER_SYMBOLS_OFFSET = 8,
    PE_HEADER_SYMBOL_COUNT = 12,
    PE_HEADER_OPTIONAL_SIZE = 16,
    PE_HEADER_FLAGS = 18,
    PE_HEADER_SIZE = 20,
    PE_SYMBOL_SIZE = 18,
};

enum {
    BIG_MACHINE = 6,
    BIG_ID = 12,
    BIG_ID_SIZE = 16,
    BIG_SECTION_COUNT = 44,
    BIG_SYMBOLS_OFFSET = 48,
    BIG_SYMBOL_COUNT = 52,
    BIG_HEADER_SIZE = 56,
    BIG_SYMBOL_SIZE = 20,
};

// The header that follows in a 64-bit image.
enum {
    OPTIONAL_MAGIC = 0,
    OPTIONAL_BASE = 24,
    OPTIONAL_MAPPED_SIZE = 56,
    OPTIONAL_DIRECTORY_COUNT = 108,
    OPTIONAL_DIRECTORIES = 112,
    DIRECTORY_SIZE_FIELD = 4,
    DIRECTORY_SIZE = 8,
    OPTIONAL_SIZE = OPTIONAL_DIRECTORIES + DIRECTORY_COUNT * DIRECTORY_SIZE,
};

// A row of the section table.
enum {
    PE_ROW_MAPPED_SIZE = 8,
    PE_ROW_ADDRESS = 12,
    PE_ROW_STORED_SIZE = 16,
    PE_ROW_OFFSET = 20,
    PE_ROW_FLAGS = 36,
    PE_ROW_SIZE = 40,
};

enum { MAGIC_64_BIT = 0x20b, FILE_IS_LIBRARY = 0x2000 };
enum { HOLDS_DATA = 0x40, IS_DISCARDED = 0x2000000, IS_EXECUTABLE = 0x20000000 };
enum { MOST_SECTIONS = 1 << 20 };

typedef struct {
    uint64_t offset;
    uint64_t count;
    uint64_t long_names; // the offset of the names that do not fit a row; 0 when there are none
} PeSectionTable;

bool coff_start_is_plausible(const unsigned char *start, size_t size) {
    if (size < PE_HEADER_SIZE || read_u16(start + PE_HEADER_OPTIONAL_SIZE) != 0)
        return false;
    unsigned machine = read_u16(start + PE_HEADER_MACHINE);
    return machine == PE_MACHINE_X86_64 || machine == PE_MACHINE_AARCH64;
}

bool coff_start_is_big_object(const unsigned char *start, size_t size) {
    return size >= BIG_HEADER_SIZE && memcmp(start + BIG_ID, BIG_OBJECT_ID, BIG_ID_SIZE) == 0;
}

// A row says "/123" for a name that stands at that offset among the long names.
static void read_pe_section_name(Blob file, const PeSectionTable *table, const unsigned char *row,
                                 char *name) {
    memcpy(name, row, PE_NAME_SIZE);
    name[PE_NAME_SIZE] = '\0';
    int offset;
    if (table->long_names && name[0] == '/' && text_to_number(name + 1, &offset))
        blob_read_some(file, table->long_names + (uint64_t)offset, name, PE_NAME_SIZE);
}

static bool read_pe_section(Blob file, const unsigned char *row, PeSection *section) {
    uint32_t flags = read_u32(row + PE_ROW_FLAGS);
    section->holds_plain_data = (flags & HOLDS_DATA) && !(flags & (IS_DISCARDED | IS_EXECUTABLE));
    section->address = read_u32(row + PE_ROW_ADDRESS);

    // An image rounds the stored size up, and leaves trailing zeros out of it.
    uint32_t size = read_u32(row + PE_ROW_STORED_SIZE);
    uint32_t mapped_size = read_u32(row + PE_ROW_MAPPED_SIZE);
    if (mapped_size && mapped_size < size)
        size = mapped_size;
    uint32_t offset = read_u32(row + PE_ROW_OFFSET);
    if (offset == 0 || size == 0)
        return blob_slice(file, 0, 0, &section->bytes);
    return blob_slice(file, offset, size, &section->bytes);
}

static bool read_pe_section_table(PeFile *pe, Blob file, const PeSectionTable *table,
                                  Damage *damage) {
    Blob bytes;
    if (table->count > MOST_SECTIONS ||
        !blob_slice(file, table->offset, table->count * PE_ROW_SIZE, &bytes))
        return damage_at(damage, file, table->offset,
                         "the section table runs past the end; the file may be cut short");
    pe->sections.items = heap_resize(NULL, table->count * sizeof(PeSection));
    RowCursor rows = rows_of_table(bytes, PE_ROW_SIZE);
    for (size_t i = 0; i < table->count; i++) {
        const unsigned char *row = rows_next(&rows);
        PeSection *section = &pe->sections.items[i];
        if (!row || !read_pe_section(file, row, section))
            return damage_at(damage, bytes, i * PE_ROW_SIZE,
                             "a section lies outside the file, which may be cut short");
        read_pe_section_name(file, table, row, section->name);
        pe->sections.count++;
    }
    return true;
}

static uint64_t end_of_symbols(uint64_t offset, uint64_t count, uint64_t symbol_size) {
    return offset == 0 ? 0 : offset + count * symbol_size;
}

// The table follows the header, which starts at this offset, and the optional header.
static PeSectionTable table_after(const unsigned char *header, uint64_t offset) {
    return (PeSectionTable){
        .offset = offset + PE_HEADER_SIZE + read_u16(header + PE_HEADER_OPTIONAL_SIZE),
        .count = read_u16(header + PE_HEADER_SECTION_COUNT),
        .long_names = end_of_symbols(read_u32(header + PE_HEADER_SYMBOLS_OFFSET),
                                     read_u32(header + PE_HEADER_SYMBOL_COUNT), PE_SYMBOL_SIZE),
    };
}

static void read_optional_header(PeFile *pe, Blob file, uint64_t offset, size_t size) {
    unsigned char header[OPTIONAL_SIZE] = {0};
    blob_read_some(file, offset, header, size_min(size, sizeof header));
    pe->is_64_bit = read_u16(header + OPTIONAL_MAGIC) == MAGIC_64_BIT;
    if (!pe->is_64_bit)
        return;
    pe->base = read_u64(header + OPTIONAL_BASE);
    pe->mapped_size = read_u32(header + OPTIONAL_MAPPED_SIZE);
    size_t count = size_min(read_u32(header + OPTIONAL_DIRECTORY_COUNT), DIRECTORY_COUNT);
    for (size_t i = 0; i < count; i++) {
        const unsigned char *directory = header + OPTIONAL_DIRECTORIES + i * DIRECTORY_SIZE;
        pe->directories[i].address = read_u32(directory);
        pe->directories[i].size = read_u32(directory + DIRECTORY_SIZE_FIELD);
    }
}

// The offset of the header, or 0 when the signature that goes before it is not there.
static uint64_t find_header(Blob file) {
    unsigned char dos[DOS_HEADER_SIZE];
    if (!blob_read(file, 0, dos, sizeof dos))
        return 0;
    uint64_t offset = read_u32(dos + DOS_SIGNATURE_OFFSET);
    unsigned char signature[PE_SIGNATURE_SIZE];
    if (!blob_read(file, offset, signature, sizeof signature) ||
        memcmp(signature, PE_SIGNATURE, sizeof signature) != 0)
        return 0;
    return offset + PE_SIGNATURE_SIZE;
}

bool pe_open_image(PeFile *pe, Blob file, Damage *damage) {
    *pe = (PeFile){0};
    uint64_t offset = find_header(file);
    if (offset == 0)
        return true;
    unsigned char header[PE_HEADER_SIZE];
    if (!blob_read(file, offset, header, sizeof header))
        return damage_at(damage, file, offset, "the PE header is cut short");
    pe->machine = read_u16(header + PE_HEADER_MACHINE);
    pe->is_library = read_u16(header + PE_HEADER_FLAGS) & FILE_IS_LIBRARY;
    read_optional_header(pe, file, offset + PE_HEADER_SIZE,
                         read_u16(header + PE_HEADER_OPTIONAL_SIZE));
    PeSectionTable table = table_after(header, offset);
    return read_pe_section_table(pe, file, &table, damage);
}

bool pe_open_object(PeFile *pe, Blob file, Damage *damage) {
    *pe = (PeFile){0};
    unsigned char header[BIG_HEADER_SIZE];
    size_t size = blob_read_some(file, 0, header, sizeof header);
    PeSectionTable table;
    if (coff_start_is_big_object(header, size)) {
        pe->machine = read_u16(header + BIG_MACHINE);
        table.offset = BIG_HEADER_SIZE;
        table.count = read_u32(header + BIG_SECTION_COUNT);
        table.long_names = end_of_symbols(read_u32(header + BIG_SYMBOLS_OFFSET),
                                          read_u32(header + BIG_SYMBOL_COUNT), BIG_SYMBOL_SIZE);
    } else if (size >= PE_HEADER_SIZE) {
        pe->machine = read_u16(header + PE_HEADER_MACHINE);
        table = table_after(header, 0);
    } else {
        return damage_at(damage, file, 0, "the COFF header is cut short");
    }
    return read_pe_section_table(pe, file, &table, damage);
}

void pe_close(PeFile *pe) {
    free(pe->sections.items);
}

bool pe_bytes_at(const PeFile *pe, uint64_t address, Blob *bytes) {
    FOR_EACH (section, pe->sections) {
        uint64_t offset = address - section->address;
        if (address >= section->address && offset < section->bytes.size)
            return blob_slice(section->bytes, offset, section->bytes.size - offset, bytes);
    }
    return false;
}
