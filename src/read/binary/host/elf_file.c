#include "read/binary/host/elf_file.h"

#include "base/arena.h"
#include "base/text.h"

// The file's header.
enum {
    ELF_HEADER_CLASS = 4,
    ELF_HEADER_BYTE_ORDER = 5,
    ELF_HEADER_ABI_VERSION = 8,
    ELF_HEADER_IDENTITY_SIZE = 16,
    ELF_HEADER_TYPE = 16,
    ELF_HEADER_MACHINE = 18,
    ELF_HEADER_VERSION = 20,
    ELF_HEADER_SEGMENTS_OFFSET = 32,
    ELF_HEADER_TABLE_OFFSET = 40,
    ELF_HEADER_SEGMENT_COUNT = 56,
    ELF_HEADER_ROW_SIZE = 58,
    ELF_HEADER_ROW_COUNT = 60,
    ELF_HEADER_NAMES_INDEX = 62,
};

// A row of the section table.
enum {
    ELF_ROW_NAME = 0,
    ELF_ROW_TYPE = 4,
    ELF_ROW_FLAGS = 8,
    ELF_ROW_ADDRESS = 16,
    ELF_ROW_OFFSET = 24,
    ELF_ROW_BYTE_COUNT = 32,
    ELF_ROW_LINK = 40,
    ELF_ROW_INFO = 44,
    ELF_ROW_SIZE = 64,
};

enum { CLASS_32_BIT = 1, ORDER_BIG_ENDIAN = 2, MACHINE_CUDA = 190 };
enum { SECTION_UNUSED = 0, SECTION_NO_BITS = 8, SECTION_LLVM_OFFLOADING = 0x6fff4c0b };
enum { INDEX_IN_FIRST_ROW = 0xffff };
enum { LARGEST_TABLE = 64 << 20 };

typedef struct {
    uint64_t offset;
    uint64_t count;
    uint64_t names_index;
} ElfSectionTable;

static bool is_foreign(const unsigned char *identity) {
    return identity[ELF_HEADER_CLASS] == CLASS_32_BIT ||
           identity[ELF_HEADER_BYTE_ORDER] == ORDER_BIG_ENDIAN;
}

bool elf_start_is_cubin(const unsigned char *start, size_t size) {
    if (size < ELF_HEADER_VERSION || is_foreign(start))
        return false;
    return read_u16(start + ELF_HEADER_MACHINE) == MACHINE_CUDA;
}

// Numbers that are too large for the header stand in the table's first row.
static bool find_table(Blob file, const unsigned char *header, ElfSectionTable *table,
                       Damage *damage) {
    table->offset = read_u64(header + ELF_HEADER_TABLE_OFFSET);
    table->count = read_u16(header + ELF_HEADER_ROW_COUNT);
    table->names_index = read_u16(header + ELF_HEADER_NAMES_INDEX);
    unsigned char first[ELF_ROW_SIZE];
    if (read_u16(header + ELF_HEADER_ROW_SIZE) != ELF_ROW_SIZE ||
        !blob_read(file, table->offset, first, sizeof first))
        return damage_at(damage, file, ELF_HEADER_TABLE_OFFSET,
                         "the ELF section table lies outside the file, which may be cut short");
    if (table->count == 0)
        table->count = read_u64(first + ELF_ROW_BYTE_COUNT);
    if (table->names_index == INDEX_IN_FIRST_ROW)
        table->names_index = read_u32(first + ELF_ROW_LINK);
    return true;
}

static bool may_hold_gpu_code(const ElfSection *section) {
    if (section->type == SECTION_LLVM_OFFLOADING)
        return true;
    return section->type == SECTION_PROGRAM_BITS && (section->flags & SECTION_IS_LOADED);
}

// False when the section may hold GPU code, and lies outside the file. Other rows may say anything:
// patchelf overwrites the first in some programs, and a cubin describes its memory in others.
static bool read_elf_section(Blob file, const unsigned char *row, ElfSection *section) {
    *section = (ElfSection){
        .name = "",
        .type = read_u32(row + ELF_ROW_TYPE),
        .flags = read_u64(row + ELF_ROW_FLAGS),
        .address = read_u64(row + ELF_ROW_ADDRESS),
        .link = read_u32(row + ELF_ROW_LINK),
        .info = read_u32(row + ELF_ROW_INFO),
        .size = read_u64(row + ELF_ROW_BYTE_COUNT),
        .bytes = blob_in_memory("", 0),
    };
    if (section->type == SECTION_NO_BITS || section->type == SECTION_UNUSED)
        return true;
    if (blob_slice(file, read_u64(row + ELF_ROW_OFFSET), read_u64(row + ELF_ROW_BYTE_COUNT),
                   &section->bytes))
        return true;
    return !may_hold_gpu_code(section);
}

static bool name_sections(ElfFile *elf, const ElfSectionTable *table, const unsigned char *rows) {
    if (table->names_index >= table->count)
        return false;
    Blob names = elf->sections.items[table->names_index].bytes;
    if (names.size == 0 || names.size > LARGEST_TABLE)
        return false;
    elf->section_names = (char *)blob_load(names);
    if (!elf->section_names)
        return false;
    for (size_t i = 0; i < table->count; i++) {
        uint32_t offset = read_u32(rows + i * ELF_ROW_SIZE + ELF_ROW_NAME);
        if (offset < names.size)
            elf->sections.items[i].name = elf->section_names + offset;
    }
    return true;
}

static bool read_rows(ElfFile *elf, const ElfSectionTable *table, const unsigned char *rows,
                      Damage *damage) {
    elf->sections.items = heap_resize(NULL, table->count * sizeof(ElfSection));
    for (size_t i = 0; i < table->count; i++)
        if (!read_elf_section(elf->file, rows + i * ELF_ROW_SIZE, &elf->sections.items[i]))
            return damage_at(damage, elf->file, table->offset + i * ELF_ROW_SIZE,
                             "an ELF section lies outside the file");
    if (!name_sections(elf, table, rows))
        return damage_at(damage, elf->file, ELF_HEADER_NAMES_INDEX,
                         "the ELF section names are missing");
    elf->sections.count = table->count;
    elf->table_end = table->offset + table->count * ELF_ROW_SIZE;
    return true;
}

static bool read_elf_section_table(ElfFile *elf, const unsigned char *header, Damage *damage) {
    ElfSectionTable table;
    if (!find_table(elf->file, header, &table, damage))
        return false;
    unsigned char *rows = NULL;
    if (table.count <= LARGEST_TABLE / ELF_ROW_SIZE)
        rows = blob_load_part(elf->file, table.offset, table.count * ELF_ROW_SIZE);
    if (!rows)
        return damage_at(damage, elf->file, table.offset,
                         "the ELF section table runs past the end of the file");
    bool ok = read_rows(elf, &table, rows, damage);
    free(rows);
    return ok;
}

static bool read_elf_header(ElfFile *elf, Blob file, unsigned char *header, Damage *damage) {
    *elf = (ElfFile){.file = file};
    size_t size = blob_read_some(file, 0, header, ELF_HEADER_SIZE);
    bool is_elf =
        size >= ELF_HEADER_IDENTITY_SIZE && memcmp(header, ELF_MAGIC, strlen(ELF_MAGIC)) == 0;
    if (is_elf && is_foreign(header))
        return true;
    if (!is_elf || size < ELF_HEADER_SIZE)
        return damage_at(damage, file, 0, "the ELF header is cut short or wrong");

    elf->is_supported = true;
    elf->abi_version = header[ELF_HEADER_ABI_VERSION];
    elf->type = read_u16(header + ELF_HEADER_TYPE);
    elf->machine = read_u16(header + ELF_HEADER_MACHINE);
    elf->version = read_u32(header + ELF_HEADER_VERSION);
    elf->flags = read_u32(header + ELF_FLAGS_FIELD);
    elf->segments_offset = read_u64(header + ELF_HEADER_SEGMENTS_OFFSET);
    elf->segment_count = read_u16(header + ELF_HEADER_SEGMENT_COUNT);
    return true;
}

bool elf_read_header(ElfFile *elf, Blob file, Damage *damage) {
    unsigned char header[ELF_HEADER_SIZE];
    return read_elf_header(elf, file, header, damage);
}

bool elf_open(ElfFile *elf, Blob file, Damage *damage) {
    unsigned char header[ELF_HEADER_SIZE];
    if (!read_elf_header(elf, file, header, damage))
        return false;
    if (!elf->is_supported || read_u64(header + ELF_HEADER_TABLE_OFFSET) == 0)
        return true;
    return read_elf_section_table(elf, header, damage);
}

void elf_close(ElfFile *elf) {
    free(elf->sections.items);
    free(elf->section_names);
}

const ElfSection *elf_find_section(const ElfFile *elf, const char *name) {
    FOR_EACH (section, elf->sections)
        if (text_equal(section->name, name))
            return section;
    return NULL;
}

bool elf_find_symbols(const ElfFile *elf, Blob *symbols, Blob *names) {
    FOR_EACH (section, elf->sections) {
        if (section->type == SECTION_SYMBOLS && section->link < elf->sections.count) {
            *symbols = section->bytes;
            *names = elf->sections.items[section->link].bytes;
            return true;
        }
    }
    return false;
}
