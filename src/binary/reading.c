#include "binary/reading.h"

#include <inttypes.h>

enum { MOST_SHAPES = 1024 };

bool reading_damaged(Reading *reading, Blob blob, uint64_t offset, const char *what) {
    if (!reading->damage)
        reading->damage = text_format("damaged at offset %" PRIu64 " (0x%" PRIx64 "): %s",
                                      blob.start + offset, blob.start + offset, what);
    return false;
}

void reading_saw_toolkit(Reading *reading, Version toolkit) {
    if (version_compare(toolkit, reading->file.toolkit) > 0)
        reading->file.toolkit = toolkit;
}

static int compare_codes(const void *first, const void *second) {
    const Code *a = first, *b = second;
    int order = target_compare(a->target, b->target);
    return order ? order : version_compare(a->ptx, b->ptx);
}

static bool has_shape(const Shape *shape, ContainerRole role, Codes codes) {
    if (shape->role != role || shape->codes.count != codes.count)
        return false;
    for (size_t i = 0; i < codes.count; i++)
        if (compare_codes(&shape->codes.items[i], &codes.items[i]) != 0)
            return false;
    return true;
}

bool reading_add_container(Reading *reading, ContainerRole role, Codes codes) {
    VEC_SORT(codes, compare_codes);
    FOR_EACH (shape, reading->file.shapes) {
        if (!has_shape(shape, role, codes))
            continue;
        shape->count++;
        for (size_t i = 0; i < codes.count; i++)
            shape->codes.items[i].size += codes.items[i].size;
        return true;
    }
    if (reading->file.shapes.count == MOST_SHAPES)
        return false;
    Shape added = {.role = role, .count = 1};
    FOR_EACH (code, codes)
        VEC_PUSH(added.codes, *code);
    VEC_PUSH(reading->file.shapes, added);
    return true;
}

void reading_finish(Reading *reading) {
    bool has_pieces = false, has_link = false;
    FOR_EACH (shape, reading->file.shapes) {
        has_pieces |= shape->role == ROLE_RELOCATABLE && shape->codes.count;
        has_link |= shape->role == ROLE_LINKED;
    }
    // Intermediate code alone is only a gap where the driver would have to link it.
    Shapes kept = {0};
    FOR_EACH (shape, reading->file.shapes)
        if (shape->codes.count || (shape->role == ROLE_RELOCATABLE && has_link))
            VEC_PUSH(kept, *shape);
    // An empty link result is a stub in most programs, but the whole result of linking PTX alone.
    if (has_pieces && !has_link && reading->empty_links)
        VEC_PUSH(kept, (Shape){.role = ROLE_LINKED, .count = 1});
    reading->file.shapes = kept;
}

bool binary_read(Reading *reading, Blob bytes, BinaryKind kind) {
    if (kind == BINARY_ELF)
        return elf_read(reading, bytes);
    reading->file.is_bare = true;
    if (kind == BINARY_PTX)
        return ptx_read(reading, bytes);
    if (!fatbin_read_all(reading, bytes, ROLE_LOADED, (Offsets){0}))
        return false;
    return bytes.size >= 8 || reading_damaged(reading, bytes, 0, "the fat binary is empty");
}
