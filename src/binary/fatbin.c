// NVIDIA does not publish this layout; docs/check.md describes the fields that are read.
#include "base/arena.h"
#include "binary/fatbin_entry.h"
#include "binary/unpack.h"
#include "model/toolkit.h"

#define CONTAINER_START FATBIN_MAGIC "\x01\x00\x10\x00" // version 1, a header of 16 bytes

enum {
    CONTAINER_HEADER_SIZE = 16,
    ENTRY_HEADER_SIZE = 64,
    MOST_CODES = 256,
    SEARCH_BLOCK = 1 << 20
};
enum { KIND_PTX = 1, KIND_CUBIN = 2 };
enum { LARGEST_INSPECTED = 16 << 20 }; // in a look for the toolkit

typedef struct {
    Code codes[MOST_CODES];
    size_t count, unread;
    Entry smallest; // a cubin, where there is one
    uint64_t size;
} Container;

static void add_entry(Container *container, const unsigned char *header, Blob payload,
                      uint64_t size) {
    Entry entry = {read_u16(header) == KIND_PTX ? CODE_PTX : CODE_CUBIN, read_u64(header + 40),
                   payload.size, payload};
    Code code = {
        {entry.kind, capability_from_number(read_u16(header + 28)), VARIANT_PLAIN}, {0}, size};
    if (entry.flags & (FLAG_SPECIFIC | FLAG_FAMILY))
        code.target.variant = entry.flags & FLAG_SPECIFIC ? VARIANT_SPECIFIC : VARIANT_FAMILY;
    if (entry.kind == CODE_PTX)
        code.ptx = (Version){read_u16(header + 26), read_u16(header + 24)};
    if (entry.flags & (FLAG_LZ4 | FLAG_ZSTD)) {
        entry.payload.size = read_u32(header + 16);
        entry.unpacked_size = read_u64(header + 56);
    }
    const Entry *smallest = &container->smallest;
    if (!container->count ||
        (entry.kind != smallest->kind ? entry.kind == CODE_CUBIN
                                      : entry.unpacked_size < smallest->unpacked_size))
        container->smallest = entry;
    container->codes[container->count++] = code;
}

static bool read_entries(Reading *reading, Blob entries, Container *container) {
    for (uint64_t at = 0, size; at < entries.size; at += size) {
        unsigned char header[ENTRY_HEADER_SIZE];
        Blob payload;
        if (!blob_read(entries, at, header, sizeof header) ||
            read_u32(header + 4) < ENTRY_HEADER_SIZE ||
            !blob_slice(entries, at + read_u32(header + 4), read_u64(header + 8), &payload))
            return reading_damaged(reading, entries, at,
                                   "a fat binary entry does not fit its container");
        size = read_u32(header + 4) + payload.size;
        if (read_u16(header) != KIND_PTX && read_u16(header) != KIND_CUBIN) {
            container->unread++;
            continue;
        }
        if (read_u32(header + 28) > UINT16_MAX ||
            !capability_valid(capability_from_number(read_u16(header + 28))) ||
            read_u32(header + 16) > payload.size || !payload.size || container->count == MOST_CODES)
            return reading_damaged(reading, entries, at,
                                   "a fat binary entry has an impossible architecture or length");
        add_entry(container, header, payload, size);
    }
    return true;
}

static bool read_container(Reading *reading, Blob data, uint64_t at, Container *container) {
    unsigned char header[CONTAINER_HEADER_SIZE];
    Blob entries;
    container->count = container->unread = 0;
    if (!blob_read(data, at, header, sizeof header) || memcmp(header, CONTAINER_START, 8) != 0)
        return reading_damaged(reading, data, at, "expected the header of a fat binary container");
    if (!blob_slice(data, at + sizeof header, read_u64(header + 8), &entries))
        return reading_damaged(
            reading, data, at,
            "a fat binary container runs past the end; the file may be cut short");
    container->size = sizeof header + entries.size;
    return read_entries(reading, entries, container);
}

// Looks inside one entry where that can tell something: whether the container is a stub, or, once
// for each file, which toolkit built it. What cannot be looked into counts as holding kernels.
static bool inspect(Reading *reading, const Entry *entry, bool may_be_stub, bool *has_content) {
    bool wanted = (may_be_stub && entry->unpacked_size <= LARGEST_STUB) ||
                  (!reading->saw_cubin_toolkit && entry->kind == CODE_CUBIN);
    CodeFacts facts = {.has_content = true};
    if (!wanted || entry->unpacked_size > LARGEST_INSPECTED ||
        entry->payload.size > LARGEST_INSPECTED || entry->flags & FLAG_OBFUSCATED)
        return true;
    if (entry->flags & FLAG_ZSTD && !unpack_has_zstd()) {
        reading->file.lacked_zstd = true;
        return true;
    }
    if (!entry_read_facts(entry, &facts))
        return reading_damaged(reading, entry->payload, 0,
                               "the code in a fat binary entry cannot be read");
    reading->saw_cubin_toolkit |= entry->kind == CODE_CUBIN;
    reading_saw_toolkit(reading, facts.toolkit);
    *has_content = facts.has_content || !may_be_stub;
    return true;
}

static bool add_container(Reading *reading, Container *container, ContainerRole role, Blob data,
                          uint64_t at) {
    bool has_content = container->count || container->unread;
    if (container->count &&
        !inspect(reading, &container->smallest, role != ROLE_DATA, &has_content))
        return false;
    reading->empty_links += role == ROLE_LINKED && !has_content;
    if (!has_content)
        return true;
    reading->file.unread_entries += container->unread;
    for (size_t i = 0; i < container->count; i++)
        if (version_known(container->codes[i].ptx) && !reading->file.is_bare)
            reading_saw_toolkit(reading, release_first_with_ptx(container->codes[i].ptx));
    return reading_add_container(reading, role,
                                 (Codes){container->codes, container->count, MOST_CODES}) ||
           reading_damaged(reading, data, at,
                           "the file holds more different sets of targets than any real one");
}

// The linker pads between containers with zeros.
static uint64_t skip_padding(Blob data, uint64_t at) {
    unsigned char block[64];
    while (at < data.size) {
        size_t size = data.size - at < sizeof block ? data.size - at : sizeof block;
        if (!blob_read(data, at, block, size))
            break;
        for (size_t i = 0; i < size; i++, at++)
            if (block[i])
                return at;
    }
    return at;
}

bool fatbin_read_all(Reading *reading, Blob containers, ContainerRole role, Offsets linked) {
    Container container = {0};
    for (uint64_t at = 0; (at = skip_padding(containers, at)) < containers.size;
         at += container.size) {
        ContainerRole own_role = role;
        FOR_EACH (offset, linked)
            own_role = *offset == at ? ROLE_LINKED : own_role;
        if (!read_container(reading, containers, at, &container) ||
            !add_container(reading, &container, own_role, containers, at))
            return false;
    }
    return true;
}

void fatbin_search(Reading *reading, Blob data) {
    unsigned char *block = heap_resize(NULL, SEARCH_BLOCK);
    Container container = {0};
    for (uint64_t start = 0, next = 0; start + CONTAINER_HEADER_SIZE <= data.size; start = next) {
        size_t size = data.size - start < SEARCH_BLOCK ? data.size - start : SEARCH_BLOCK;
        if (!blob_read(data, start, block, size))
            break;
        next = start + size - 7; // a header may straddle two blocks
        const unsigned char *found;
        for (size_t from = 0;
             from < size && (found = memmem(block + from, size - from, CONTAINER_START, 8));) {
            uint64_t at = start + (size_t)(found - block);
            reading->damage = "";
            bool is_real = read_container(reading, data, at, &container) &&
                           add_container(reading, &container, ROLE_DATA, data, at);
            reading->damage = NULL;
            at += is_real ? container.size : 1;
            from = (size_t)(at - start);
            next = at > next ? at : next;
        }
    }
    free(block);
}
