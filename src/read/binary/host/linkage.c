#include "read/binary/host/linkage.h"

#include "read/binary/host/elf_file.h"
#include "read/binary/host/pe_file.h"

// No real file comes near these.
enum { MOST_NEEDED = 1024, LONGEST_DYNAMIC_TEXT = 64 << 10, LARGEST_DYNAMIC_TABLE = 1 << 20 };

// An ELF file is read by its segments, as the loader does, so it needs no section table.
enum {
    SEGMENT_TYPE = 0,
    SEGMENT_OFFSET = 8,
    SEGMENT_ADDRESS = 16,
    SEGMENT_STORED_SIZE = 32,
    SEGMENT_SIZE = 56,
};
enum { SEGMENT_LOADED = 1, SEGMENT_DYNAMIC = 2, SEGMENT_INTERPRETER = 3 };

enum { DYNAMIC_TAG = 0, DYNAMIC_VALUE = 8, DYNAMIC_SIZE = 16 };
enum {
    TAG_END = 0,
    TAG_NEEDED = 1,
    TAG_STRINGS = 5,
    TAG_SONAME = 14,
    TAG_RPATH = 15,
    TAG_RUNPATH = 29,
    TAG_FLAGS = 0x6ffffffb,
};
enum { FLAG_NO_DEFAULT_FOLDERS = 0x800, FLAG_IS_PROGRAM = 0x8000000 };

// The two tables of imports in a PE file: where a row names its library, and the size of a row.
enum { IMPORT_NAME = 12, IMPORT_SIZE = 20, DELAYED_IMPORT_NAME = 4, DELAYED_IMPORT_SIZE = 32 };

typedef struct {
    Blob file;
    Blob segments;
    Blob dynamic;
} ElfSegments;

// The text that starts at this offset, or NULL when it does not end.
static const char *text_at(Blob bytes, uint64_t offset) {
    Buffer text = {0};
    char block[256];
    while (text.size < LONGEST_DYNAMIC_TEXT) {
        size_t size = blob_read_some(bytes, offset + text.size, block, sizeof block);
        if (size == 0)
            return NULL;
        const char *end = memchr(block, '\0', size);
        if (end) {
            buffer_add_bytes(&text, block, (size_t)(end - block));
            return buffer_text(&text);
        }
        buffer_add_bytes(&text, block, size);
    }
    return NULL;
}

static bool add_needed(Linkage *linkage, const char *name) {
    if (!name || linkage->needed.count == MOST_NEEDED)
        return false;
    VEC_PUSH(linkage->needed, name);
    return true;
}

static bool segment_bytes(Blob file, const unsigned char *segment, Blob *bytes) {
    return blob_slice(file, read_u64(segment + SEGMENT_OFFSET),
                      read_u64(segment + SEGMENT_STORED_SIZE), bytes);
}

// The bytes from an address to the end of its segment.
static bool bytes_at(const ElfSegments *image, uint64_t address, Blob *bytes) {
    RowCursor segments = rows_of_table(image->segments, SEGMENT_SIZE);
    const unsigned char *segment;
    while ((segment = rows_next(&segments))) {
        Blob all;
        if (read_u32(segment + SEGMENT_TYPE) != SEGMENT_LOADED ||
            !segment_bytes(image->file, segment, &all))
            continue;
        uint64_t offset = address - read_u64(segment + SEGMENT_ADDRESS);
        if (offset < all.size)
            return blob_slice(all, offset, all.size - offset, bytes);
    }
    return false;
}

// Leaves the blob alone where the file has no strings.
static void find_strings(const ElfSegments *image, Blob *strings) {
    RowCursor entries = rows_of_table(image->dynamic, DYNAMIC_SIZE);
    const unsigned char *entry;
    while ((entry = rows_next(&entries)) && read_u64(entry + DYNAMIC_TAG) != TAG_END) {
        if (read_u64(entry + DYNAMIC_TAG) == TAG_STRINGS) {
            bytes_at(image, read_u64(entry + DYNAMIC_VALUE), strings);
            return;
        }
    }
}

// Of a text that is given twice, the first is kept.
static bool set_text(const char **field, Blob strings, uint64_t offset) {
    if (!*field)
        *field = text_at(strings, offset);
    return *field != NULL;
}

static bool read_dynamic_entry(Linkage *linkage, Blob strings, uint64_t tag, uint64_t value) {
    switch (tag) {
    case TAG_NEEDED:
        return add_needed(linkage, text_at(strings, value));
    case TAG_SONAME:
        return set_text(&linkage->soname, strings, value);
    case TAG_RPATH:
        return set_text(&linkage->rpath, strings, value);
    case TAG_RUNPATH:
        return set_text(&linkage->runpath, strings, value);
    case TAG_FLAGS:
        linkage->skips_system_folders = value & FLAG_NO_DEFAULT_FOLDERS;
        if (value & FLAG_IS_PROGRAM)
            linkage->is_program = true;
        return true;
    default:
        return true;
    }
}

static bool read_dynamic(const ElfSegments *image, Linkage *linkage) {
    Blob strings = blob_in_memory("", 0);
    find_strings(image, &strings);
    RowCursor entries = rows_of_table(image->dynamic, DYNAMIC_SIZE);
    const unsigned char *entry;
    while ((entry = rows_next(&entries))) {
        uint64_t tag = read_u64(entry + DYNAMIC_TAG);
        if (tag == TAG_END)
            break;
        if (!read_dynamic_entry(linkage, strings, tag, read_u64(entry + DYNAMIC_VALUE)))
            return false;
    }
    return true;
}

static bool read_elf(Blob file, Linkage *linkage) {
    ElfFile elf;
    Damage damage;
    if (!elf_read_header(&elf, file, &damage) || !elf.is_supported)
        return false;
    if (elf.type != ELF_PROGRAM && elf.type != ELF_SHARED)
        return false;
    linkage->machine = elf.machine;
    linkage->is_program = elf.type == ELF_PROGRAM;

    ElfSegments image = {.file = file, .dynamic = blob_in_memory("", 0)};
    if (!blob_slice(file, elf.segments_offset, elf.segment_count * SEGMENT_SIZE, &image.segments))
        return false;
    bool has_interpreter = false;
    RowCursor segments = rows_of_table(image.segments, SEGMENT_SIZE);
    const unsigned char *segment;
    while ((segment = rows_next(&segments))) {
        uint32_t type = read_u32(segment + SEGMENT_TYPE);
        if (type == SEGMENT_INTERPRETER)
            has_interpreter = true;
        if (type == SEGMENT_DYNAMIC && !segment_bytes(file, segment, &image.dynamic))
            return false;
    }
    if (image.dynamic.size > LARGEST_DYNAMIC_TABLE || !read_dynamic(&image, linkage))
        return false;
    // The C library has an interpreter too, so that it can print its version.
    if (has_interpreter && !linkage->soname)
        linkage->is_program = true;
    return true;
}

static bool read_imports(const PeFile *pe, PeDirectoryKind kind, size_t row_size, size_t name_field,
                         Linkage *linkage) {
    uint32_t address = pe->directories[kind].address;
    if (address == 0)
        return true;
    Blob table;
    if (!pe_bytes_at(pe, address, &table))
        return false;
    RowCursor rows = rows_of_table(table, row_size);
    const unsigned char *row;
    while ((row = rows_next(&rows)) && read_u32(row + name_field) != 0) {
        Blob name;
        if (!pe_bytes_at(pe, read_u32(row + name_field), &name) ||
            !add_needed(linkage, text_at(name, 0)))
            return false;
    }
    return true;
}

static bool read_open_pe(const PeFile *pe, Linkage *linkage) {
    linkage->is_pe = true;
    linkage->is_program = !pe->is_library;
    linkage->machine = pe->machine;
    return read_imports(pe, DIRECTORY_IMPORTS, IMPORT_SIZE, IMPORT_NAME, linkage) &&
           read_imports(pe, DIRECTORY_DELAYED_IMPORTS, DELAYED_IMPORT_SIZE, DELAYED_IMPORT_NAME,
                        linkage);
}

static bool read_pe(Blob file, Linkage *linkage) {
    PeFile pe;
    Damage damage;
    bool ok = pe_open_image(&pe, file, &damage) && pe.is_64_bit && read_open_pe(&pe, linkage);
    pe_close(&pe);
    return ok;
}

bool binary_linkage(Blob file, BinaryKind kind, Linkage *linkage) {
    *linkage = (Linkage){0};
    if (kind == BINARY_ELF)
        return read_elf(file, linkage);
    if (kind == BINARY_PE)
        return read_pe(file, linkage);
    return false;
}
