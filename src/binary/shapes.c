#include "binary/shapes.h"

enum { MOST_SHAPES = 1024 };

static int compare_codes(const void *first, const void *second) {
    const Code *a = first;
    const Code *b = second;
    int order = target_compare(a->target, b->target);
    if (order != 0)
        return order;
    return version_compare(a->ptx, b->ptx);
}

static bool has_shape(const Shape *shape, ContainerRole role, Codes codes) {
    if (shape->role != role || shape->codes.count != codes.count)
        return false;
    for (size_t i = 0; i < codes.count; i++)
        if (compare_codes(&shape->codes.items[i], &codes.items[i]) != 0)
            return false;
    return true;
}

static Shape *add_sorted(Shapes *shapes, ContainerRole role, Codes codes) {
    FOR_EACH (shape, *shapes) {
        if (!has_shape(shape, role, codes))
            continue;
        shape->count++;
        for (size_t i = 0; i < codes.count; i++)
            shape->codes.items[i].size += codes.items[i].size;
        return shape;
    }
    if (shapes->count == MOST_SHAPES)
        return NULL;
    Shape added = {.role = role, .count = 1};
    FOR_EACH (code, codes)
        VEC_PUSH(added.codes, *code);
    VEC_PUSH(*shapes, added);
    return VEC_LAST(*shapes);
}

Shape *shapes_add(Shapes *shapes, ContainerRole role, Codes codes) {
    Code room[MOST_CODES];
    Codes sorted = {room, codes.count, MOST_CODES};
    for (size_t i = 0; i < codes.count; i++)
        room[i] = codes.items[i];
    VEC_SORT(sorted, compare_codes);
    return add_sorted(shapes, role, sorted);
}
