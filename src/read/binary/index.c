#include "read/binary/index.h"

#include "base/arena.h"

enum { PADDING_BLOCK_SIZE = 16 << 10 };

// Of the bytes that a container starts with, this one is the rarest in ordinary data.
enum { RARE_BYTE = 1 };

typedef struct {
    size_t region;
    uint64_t offset;
} IndexPosition;

struct Index {
    HostLayout layout;
    IndexPosition in_sections;
    IndexPosition in_data;
    Container container;
    ReadAhead read_ahead;
};

static bool find_layout(HostLayout *layout, Blob file, BinaryKind kind, Damage *damage) {
    if (kind == BINARY_ELF)
        return layout_of_elf(layout, file, damage);
    if (kind == BINARY_PE)
        return layout_of_pe(layout, file, damage);
    if (kind == BINARY_COFF)
        return layout_of_coff(layout, file, damage);
    if (kind != BINARY_FATBIN)
        return true;
    if (file.size < CONTAINER_START_SIZE)
        return damage_at(damage, file, 0, "the fat binary is empty");
    layout_add_region(layout, ROLE_LOADED, file);
    return true;
}

// Sections that overlap would have the same bytes read over and over.
static bool regions_fit(const HostLayout *layout, Blob file, Damage *damage) {
    uint64_t total = 0;
    for (size_t i = 0; i < layout->region_count; i++) {
        total += layout->regions[i].bytes.size;
        if (total > file.size)
            return damage_at(damage, layout->regions[i].bytes, 0, "sections overlap");
    }
    return true;
}

Index *index_open(Blob file, BinaryKind kind, Damage *damage) {
    // Most of it is room that a small file never touches, so it is not zeroed as a whole.
    Index *index = heap_resize(NULL, sizeof(Index));
    index->layout = (HostLayout){0};
    index->in_sections = (IndexPosition){0};
    index->in_data = (IndexPosition){0};
    blob_start_reading_ahead(&file, &index->read_ahead);
    if (find_layout(&index->layout, file, kind, damage) &&
        regions_fit(&index->layout, file, damage))
        return index;
    index_close(index);
    return NULL;
}

void index_close(Index *index) {
    layout_release(&index->layout);
    free(index);
}

const HostLayout *index_layout(const Index *index) {
    return &index->layout;
}

// The linker pads between containers with zeros, and `slim` leaves long runs of them. The first
// look is short, since it mostly suffices.
static uint64_t skip_padding(Blob region, uint64_t offset) {
    static const unsigned char ZEROS[PADDING_BLOCK_SIZE];
    unsigned char block[PADDING_BLOCK_SIZE];
    size_t size = blob_read_some(region, offset, block, CONTAINER_HEADER_SIZE);
    while (size > 0 && memcmp(block, ZEROS, size) == 0) {
        offset += size;
        if (size == sizeof block)
            offset += blob_hole_at(region, offset);
        size = blob_read_some(region, offset, block, sizeof block);
    }
    size_t zeros = 0;
    while (zeros < size && block[zeros] == 0)
        zeros++;
    return offset + zeros;
}

const Container *index_next(Index *index, Damage *damage) {
    IndexPosition *at = &index->in_sections;
    Container *container = &index->container;
    for (; at->region < index->layout.region_count; *at = (IndexPosition){at->region + 1, 0}) {
        const HostRegion *region = &index->layout.regions[at->region];
        if (region->role == ROLE_DATA)
            continue;
        at->offset = skip_padding(region->bytes, at->offset);
        if (at->offset == region->bytes.size)
            continue;
        if (!container_read(container, region->bytes, at->offset, damage))
            return NULL;
        at->offset += container->bytes.size;
        container->role = region->role;
        if (region->role == ROLE_LOADED && layout_has_link(&index->layout, container->bytes.start))
            container->role = ROLE_LINKED;
        return container;
    }
    return NULL;
}

static const unsigned char *find_in_block(const unsigned char *from, const unsigned char *end) {
    while (end - from >= CONTAINER_START_SIZE) {
        size_t places = (size_t)(end - from) - CONTAINER_START_SIZE + 1;
        const unsigned char *rare = memchr(from + RARE_BYTE, CONTAINER_START[RARE_BYTE], places);
        if (!rare)
            return NULL;
        if (memcmp(rare - RARE_BYTE, CONTAINER_START, CONTAINER_START_SIZE) == 0)
            return rare - RARE_BYTE;
        from = rare - RARE_BYTE + 1;
    }
    return NULL;
}

// Moves the offset on to the next bytes that look like the start of a container.
static bool find_start(Blob region, uint64_t *offset) {
    const unsigned char *block;
    size_t size;
    while ((block = blob_peek(region, *offset, CONTAINER_START_SIZE, &size))) {
        const unsigned char *found = find_in_block(block, block + size);
        if (found) {
            *offset += (uint64_t)(found - block);
            return true;
        }
        // The next block overlaps this one, since a start may straddle the two.
        *offset += size - (CONTAINER_START_SIZE - 1);
    }
    return false;
}

static bool find_in_data(Index *index, Blob region, uint64_t *offset) {
    Damage only_data;
    for (; find_start(region, offset); (*offset)++) {
        if (container_read(&index->container, region, *offset, &only_data)) {
            index->container.role = ROLE_DATA;
            *offset += index->container.bytes.size;
            return true;
        }
    }
    return false;
}

const Container *index_next_in_data(Index *index) {
    IndexPosition *at = &index->in_data;
    for (; at->region < index->layout.region_count; *at = (IndexPosition){at->region + 1, 0}) {
        const HostRegion *region = &index->layout.regions[at->region];
        if (region->role == ROLE_DATA && find_in_data(index, region->bytes, &at->offset))
            return &index->container;
    }
    return NULL;
}
