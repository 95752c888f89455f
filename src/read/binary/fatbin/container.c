#include "read/binary/fatbin/container.h"

// The options of an entry are a record of where their text is.
enum { OPTIONS_TEXT_OFFSET = 0, OPTIONS_TEXT_SIZE = 4, OPTIONS_SIZE = 8, TEXT_ALIGNMENT = 8 };

// In a concatenated entry, a list stands in the place of the options: a count, its own size, and
// the header of each member. Where a header's size would be, that gives the member's offset.
enum { LIST_COUNT = 0, LIST_BYTE_COUNT = 4, LIST_FIRST_MEMBER = 8 };
enum { FIELD_MEMBER_OFFSET = FIELD_HEADER_SIZE };

enum {
    FLAG_LZ4 = 0x2000,
    FLAG_ZSTD = 0x8000,
    FLAG_OBFUSCATED = 0x10000,
    FLAG_SPECIFIC = 0x100000,
    FLAG_FAMILY = 0x200000,
};

static Packing packing_of(uint64_t flags) {
    if (flags & FLAG_OBFUSCATED)
        return PACKING_OBFUSCATED;
    if (flags & FLAG_LZ4)
        return PACKING_LZ4;
    if (flags & FLAG_ZSTD)
        return PACKING_ZSTD;
    return PACKING_NONE;
}

static Variant variant_of(uint64_t flags) {
    if (flags & FLAG_SPECIFIC)
        return VARIANT_SPECIFIC;
    if (flags & FLAG_FAMILY)
        return VARIANT_FAMILY;
    return VARIANT_PLAIN;
}

// False when the header names no possible architecture.
static bool read_code(const unsigned char *header, Code *code) {
    uint32_t architecture = read_u32(header + FIELD_ARCHITECTURE);
    if (architecture > UINT16_MAX)
        return false;
    *code = (Code){0};
    code->target.cc = capability_from_number((int)architecture);
    code->target.variant = variant_of(read_u64(header + FIELD_FLAGS));
    unsigned kind = read_u16(header + FIELD_KIND);
    if (kind == ENTRY_TILE_IR) {
        // Both numbers of its version stand in the field of the major one, a byte each.
        code->target.kind = CODE_PTX;
        code->tile_ir = (Version){header[FIELD_MAJOR_VERSION + 1], header[FIELD_MAJOR_VERSION]};
    }
    if (kind == ENTRY_PTX) {
        code->target.kind = CODE_PTX;
        code->ptx.major = read_u16(header + FIELD_MAJOR_VERSION);
        code->ptx.minor = read_u16(header + FIELD_MINOR_VERSION);
    }
    return capability_valid(code->target.cc);
}

// False when the lengths contradict each other.
static bool read_packing(const unsigned char *header, Blob payload, FatbinEntry *entry) {
    uint32_t packed_size = read_u32(header + FIELD_PACKED_SIZE);
    if (payload.size == 0 || packed_size > payload.size)
        return false;
    entry->packing = packing_of(read_u64(header + FIELD_FLAGS));
    entry->packed = payload;
    entry->unpacked_size = payload.size;
    if (entry->packing != PACKING_NONE) {
        entry->packed.size = packed_size;
        entry->unpacked_size = read_u64(header + FIELD_UNPACKED_SIZE);
    }
    return true;
}

static Form form_of(const FatbinEntry *entry) {
    if (entry->kind == ENTRY_TILE_IR)
        return FORM_TILE_IR;
    if (entry->kind == ENTRY_CONCATENATED)
        return FORM_CONCATENATED;
    if (entry->packing == PACKING_ZSTD)
        return FORM_ZSTD;
    return FORM_CLASSIC;
}

// `rest` is the bytes from the header's start on, among which its texts are.
static bool add_entry_code(Container *container, FatbinEntry *entry, const unsigned char *header,
                           Blob rest, CodeSpan place) {
    Code code;
    if (container->code_count == MOST_CODES || !read_code(header, &code))
        return false;
    code.form = form_of(entry);
    container->places[container->code_count] = place;
    container->codes[container->code_count++] = code;
    entry->code_count++;
    if (container->identifier.size == 0)
        blob_slice(rest, read_u32(header + FIELD_IDENTIFIER_OFFSET),
                   read_u32(header + FIELD_IDENTIFIER_SIZE), &container->identifier);
    return true;
}

static uint64_t end_of_text(uint64_t offset, uint64_t size) {
    return offset + (size / TEXT_ALIGNMENT + 1) * TEXT_ALIGNMENT;
}

// A member's header does not give its size. It ends with the last of its texts.
static uint64_t member_header_size(const unsigned char *header, Blob rest) {
    uint32_t options_offset = read_u32(header + FIELD_OPTIONS_OFFSET);
    unsigned char options[OPTIONS_SIZE];
    if (options_offset && blob_read(rest, options_offset, options, sizeof options))
        return end_of_text(read_u32(options + OPTIONS_TEXT_OFFSET),
                           read_u32(options + OPTIONS_TEXT_SIZE));
    uint32_t identifier_offset = read_u32(header + FIELD_IDENTIFIER_OFFSET);
    if (identifier_offset)
        return end_of_text(identifier_offset, read_u32(header + FIELD_IDENTIFIER_SIZE));
    return SHORTEST_HEADER;
}

// Adds the member whose header starts the list, and moves the list past it.
static bool add_concatenated_member(Container *container, FatbinEntry *entry, Blob *list) {
    unsigned char header[SHORTEST_HEADER];
    if (!blob_read(*list, 0, header, sizeof header))
        return false;
    unsigned kind = read_u16(header + FIELD_KIND);
    if (kind != ENTRY_CUBIN && kind != ENTRY_PTX)
        return false;
    CodeSpan place = {read_u32(header + FIELD_MEMBER_OFFSET),
                      read_u64(header + FIELD_PAYLOAD_SIZE)};
    if (place.size > entry->unpacked_size || place.offset > entry->unpacked_size - place.size)
        return false;
    uint64_t size = member_header_size(header, *list);
    return add_entry_code(container, entry, header, *list, place) &&
           blob_slice(*list, size, list->size - size, list);
}

static bool add_concatenated_members(Container *container, FatbinEntry *entry,
                                     const unsigned char *header, Blob whole_header) {
    uint64_t offset = read_u32(header + FIELD_OPTIONS_OFFSET);
    unsigned char start[LIST_FIRST_MEMBER];
    Blob list;
    if (!blob_read(whole_header, offset, start, sizeof start) ||
        !blob_slice(whole_header, offset + sizeof start,
                    read_u32(start + LIST_BYTE_COUNT) - sizeof start, &list))
        return false;
    for (uint32_t left = read_u32(start + LIST_COUNT); left > 0; left--)
        if (!add_concatenated_member(container, entry, &list))
            return false;
    return list.size == 0;
}

// The codes of one entry share its bytes equally.
static void share_size(Container *container, const FatbinEntry *entry) {
    uint64_t left = entry->header_size + entry->payload_size;
    for (size_t i = 0; i < entry->code_count; i++) {
        uint64_t share = left / (entry->code_count - i);
        container->codes[entry->first_code + i].size = share;
        left -= share;
    }
}

static bool add_codes(Container *container, FatbinEntry *entry, const unsigned char *header,
                      Blob whole_header) {
    if (entry->kind != ENTRY_CONCATENATED)
        return add_entry_code(container, entry, header, whole_header,
                              (CodeSpan){0, entry->unpacked_size});
    // A list that is laid out in some other way makes this an entry that is not understood.
    if (!add_concatenated_members(container, entry, header, whole_header)) {
        container->code_count = entry->first_code;
        entry->code_count = 0;
    }
    return true;
}

static bool entry_kind_holds_code(unsigned kind) {
    return kind == ENTRY_PTX || kind == ENTRY_CUBIN || kind == ENTRY_TILE_IR ||
           kind == ENTRY_CONCATENATED;
}

static bool read_fatbin_entry(Container *container, uint64_t offset, FatbinEntry *entry,
                              Damage *damage) {
    static const char *const MISFIT = "a fat binary entry does not fit its container";
    Blob bytes = container->bytes;
    unsigned char header[SHORTEST_HEADER];
    if (!blob_read(bytes, offset, header, sizeof header))
        return damage_at(damage, bytes, offset, MISFIT);
    *entry = (FatbinEntry){
        .kind = read_u16(header + FIELD_KIND),
        .offset = bytes.start + offset,
        .header_size = read_u32(header + FIELD_HEADER_SIZE),
        .payload_size = read_u64(header + FIELD_PAYLOAD_SIZE),
        .first_code = container->code_count,
    };
    Blob whole_header;
    Blob payload;
    if (entry->header_size < SHORTEST_HEADER ||
        !blob_slice(bytes, offset, entry->header_size, &whole_header) ||
        !blob_slice(bytes, offset + entry->header_size, entry->payload_size, &payload))
        return damage_at(damage, bytes, offset, MISFIT);
    if (!entry_kind_holds_code(entry->kind))
        return true;
    if (!read_packing(header, payload, entry) || !add_codes(container, entry, header, whole_header))
        return damage_at(damage, bytes, offset,
                         "a fat binary entry has an impossible architecture or length");
    share_size(container, entry);
    return true;
}

static bool read_entries(Container *container, Damage *damage) {
    uint64_t offset = CONTAINER_HEADER_SIZE;
    while (offset < container->bytes.size) {
        if (container->entry_count == MOST_ENTRIES)
            return damage_at(damage, container->bytes, offset,
                             "a fat binary container has more entries than any real one");
        FatbinEntry *entry = &container->entries[container->entry_count];
        if (!read_fatbin_entry(container, offset, entry, damage))
            return false;
        container->entry_count++;
        offset += entry->header_size + entry->payload_size;
    }
    return true;
}

void container_clear(Container *container) {
    container->entry_count = 0;
    container->code_count = 0;
    container->identifier = blob_in_memory("", 0);
}

bool container_read(Container *container, Blob region, uint64_t offset, Damage *damage) {
    container_clear(container);
    unsigned char header[CONTAINER_HEADER_SIZE];
    if (!blob_read(region, offset, header, sizeof header) ||
        memcmp(header, CONTAINER_START, CONTAINER_START_SIZE) != 0)
        return damage_at(damage, region, offset, "expected the header of a fat binary container");
    uint64_t length = read_u64(header + CONTAINER_LENGTH_FIELD);
    if (length > region.size ||
        !blob_slice(region, offset, sizeof header + length, &container->bytes))
        return damage_at(damage, region, offset,
                         "a fat binary container runs past the end; the file may be cut short");
    return read_entries(container, damage);
}

Codes container_codes(const Container *container) {
    return (Codes){(Code *)container->codes, container->code_count, container->code_count};
}

const FatbinEntry *container_entry_of(const Container *container, size_t code_index) {
    for (size_t i = 0; i < container->entry_count; i++) {
        const FatbinEntry *entry = &container->entries[i];
        if (code_index < entry->first_code + entry->code_count)
            return entry;
    }
    return NULL;
}
