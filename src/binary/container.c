#include "binary/container.h"

// The header of an entry. A longer one goes on with text, such as the options of ptxas.
enum {
    FIELD_KIND = 0,
    FIELD_HEADER_SIZE = 4,
    FIELD_PAYLOAD_SIZE = 8,
    FIELD_PACKED_SIZE = 16,
    FIELD_MINOR_VERSION = 24,
    FIELD_MAJOR_VERSION = 26,
    FIELD_ARCHITECTURE = 28,
    FIELD_FLAGS = 40,
    FIELD_UNPACKED_SIZE = 56,
    SHORTEST_HEADER = 64,
};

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
    if (read_u16(header + FIELD_KIND) == ENTRY_PTX) {
        code->target.kind = CODE_PTX;
        code->ptx.major = read_u16(header + FIELD_MAJOR_VERSION);
        code->ptx.minor = read_u16(header + FIELD_MINOR_VERSION);
    }
    return capability_valid(code->target.cc);
}

// False when the lengths contradict each other.
static bool read_packing(const unsigned char *header, Blob payload, Entry *entry) {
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

static bool add_code(Container *container, const unsigned char *header, Entry *entry) {
    Code code;
    if (container->code_count == MOST_CODES || !read_code(header, &code))
        return false;
    code.size = entry->header_size + entry->payload_size;
    container->codes[container->code_count++] = code;
    entry->code_count++;
    return true;
}

static bool read_entry(Container *container, uint64_t offset, Entry *entry, Damage *damage) {
    static const char *const MISFIT = "a fat binary entry does not fit its container";
    Blob bytes = container->bytes;
    unsigned char header[SHORTEST_HEADER];
    if (!blob_read(bytes, offset, header, sizeof header))
        return damage_at(damage, bytes, offset, MISFIT);
    *entry = (Entry){
        .kind = read_u16(header + FIELD_KIND),
        .offset = bytes.start + offset,
        .header_size = read_u32(header + FIELD_HEADER_SIZE),
        .payload_size = read_u64(header + FIELD_PAYLOAD_SIZE),
        .first_code = container->code_count,
    };
    Blob payload;
    if (entry->header_size < SHORTEST_HEADER ||
        !blob_slice(bytes, offset + entry->header_size, entry->payload_size, &payload))
        return damage_at(damage, bytes, offset, MISFIT);
    if (entry->kind != ENTRY_PTX && entry->kind != ENTRY_CUBIN)
        return true;
    if (!read_packing(header, payload, entry) || !add_code(container, header, entry))
        return damage_at(damage, bytes, offset,
                         "a fat binary entry has an impossible architecture or length");
    return true;
}

static bool read_entries(Container *container, Damage *damage) {
    uint64_t offset = CONTAINER_HEADER_SIZE;
    while (offset < container->bytes.size) {
        if (container->entry_count == MOST_ENTRIES)
            return damage_at(damage, container->bytes, offset,
                             "a fat binary container has more entries than any real one");
        Entry *entry = &container->entries[container->entry_count];
        if (!read_entry(container, offset, entry, damage))
            return false;
        container->entry_count++;
        offset += entry->header_size + entry->payload_size;
    }
    return true;
}

bool container_read(Container *container, Blob region, uint64_t offset, Damage *damage) {
    container->entry_count = 0;
    container->code_count = 0;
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

const Entry *container_entry_of(const Container *container, size_t code_index) {
    for (size_t i = 0; i < container->entry_count; i++) {
        const Entry *entry = &container->entries[i];
        if (code_index < entry->first_code + entry->code_count)
            return entry;
    }
    return NULL;
}
