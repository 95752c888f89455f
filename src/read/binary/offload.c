#include "read/binary/fatbin/container.h"

#include "read/binary/fatbin/code_facts.h"
#include "read/binary/kind.h"

#define PACKAGE_MAGIC "\x10\xff\x10\xad"

enum {
    PACKAGE_VERSION = 4,
    PACKAGE_LENGTH = 8,
    PACKAGE_IMAGES_OFFSET = 16,
    PACKAGE_IMAGE_COUNT = 24, // from version 2 on; before that a package has one image
    PACKAGE_HEADER_SIZE = 32,
    PACKAGE_ALIGNMENT = 8,
    NEWEST_VERSION = 2,
};
enum { IMAGE_KIND = 0, IMAGE_LANGUAGE = 2, IMAGE_OFFSET = 24, IMAGE_LENGTH = 32, IMAGE_SIZE = 40 };
enum { KIND_BITCODE = 2, KIND_PTX = 5, LANGUAGE_CUDA = 2 };

typedef enum { OFFLOAD_ADDED, OFFLOAD_NEXT_SOURCE, OFFLOAD_DAMAGED } OffloadStep;

static bool has_target(const Container *container, size_t among, Target target) {
    for (size_t i = 0; i < among; i++)
        if (target_compare(container->codes[i].target, target) == 0)
            return true;
    return false;
}

static bool add_offloaded_code(Container *container, FatbinEntry *entry, Blob image,
                               CodeKind kind) {
    CodeFacts facts;
    if (container->code_count == MOST_CODES || !code_facts_of_image(image, kind, &facts) ||
        !capability_valid(facts.code.target.cc))
        return false;
    facts.code.size = image.size;
    container->places[container->code_count] = (CodeSpan){0, image.size};
    container->codes[container->code_count++] = facts.code;
    entry->code_count = 1;
    return true;
}

static bool add_image(Container *container, Blob package, const unsigned char *row) {
    Blob image;
    if (container->entry_count == MOST_ENTRIES ||
        !blob_slice(package, read_u64(row + IMAGE_OFFSET), read_u64(row + IMAGE_LENGTH), &image))
        return false;
    FatbinEntry entry = {.offset = image.start,
                         .payload_size = image.size,
                         .packed = image,
                         .unpacked_size = image.size,
                         .first_code = container->code_count};
    unsigned char start[BINARY_START_SIZE];
    size_t size = blob_read_some(image, 0, start, sizeof start);
    unsigned kind = read_u16(row + IMAGE_KIND);
    bool ok = true;
    if (binary_kind(start, size, "") == BINARY_CUBIN) {
        entry.kind = ENTRY_CUBIN;
        ok = add_offloaded_code(container, &entry, image, CODE_CUBIN);
    } else if (kind == KIND_PTX) {
        entry.kind = ENTRY_PTX;
        ok = add_offloaded_code(container, &entry, image, CODE_PTX);
    } else if (kind == KIND_BITCODE && read_u16(row + IMAGE_LANGUAGE) == LANGUAGE_CUDA) {
        entry.kind = ENTRY_LTO;
    } else {
        return true;
    }
    container->entries[container->entry_count++] = entry;
    return ok;
}

static bool add_images(Container *container, Blob package, const unsigned char *header) {
    uint64_t count = 1;
    if (read_u32(header + PACKAGE_VERSION) > 1)
        count = read_u64(header + PACKAGE_IMAGE_COUNT);
    if (count > MOST_ENTRIES)
        return false;
    for (uint64_t i = 0; i < count; i++) {
        unsigned char row[IMAGE_SIZE];
        uint64_t offset = read_u64(header + PACKAGE_IMAGES_OFFSET) + i * IMAGE_SIZE;
        if (!blob_read(package, offset, row, sizeof row) || !add_image(container, package, row))
            return false;
    }
    return true;
}

// `ld -r` joins the sections of several objects. A target that comes again starts the next one.
static OffloadStep add_offload_package(Container *container, Blob package,
                                       const unsigned char *header) {
    size_t entries_before = container->entry_count;
    size_t codes_before = container->code_count;
    if (!add_images(container, package, header))
        return OFFLOAD_DAMAGED;
    for (size_t i = codes_before; i < container->code_count; i++) {
        if (has_target(container, codes_before, container->codes[i].target)) {
            container->entry_count = entries_before;
            container->code_count = codes_before;
            return OFFLOAD_NEXT_SOURCE;
        }
    }
    return OFFLOAD_ADDED;
}

bool offload_read(Container *container, Blob section, uint64_t *offset, Damage *damage) {
    container_clear(container);
    container->bytes = section;
    while (*offset < section.size) {
        unsigned char header[PACKAGE_HEADER_SIZE];
        Blob package;
        if (!blob_read(section, *offset, header, sizeof header) ||
            memcmp(header, PACKAGE_MAGIC, strlen(PACKAGE_MAGIC)) != 0 ||
            !blob_slice(section, *offset, read_u64(header + PACKAGE_LENGTH), &package) ||
            package.size < sizeof header)
            return damage_at(damage, section, *offset, "expected a package of clang's device code");
        if (read_u32(header + PACKAGE_VERSION) > NEWEST_VERSION)
            return damage_at(damage, package, PACKAGE_VERSION,
                             "clang's device code is in a newer form than gpuarch knows");
        OffloadStep step = add_offload_package(container, package, header);
        if (step == OFFLOAD_DAMAGED)
            return damage_at(damage, package, 0, "an image of clang's device code cannot be read");
        if (step == OFFLOAD_NEXT_SOURCE)
            break;
        *offset += (package.size + PACKAGE_ALIGNMENT - 1) / PACKAGE_ALIGNMENT * PACKAGE_ALIGNMENT;
    }
    return true;
}
