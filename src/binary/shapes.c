#include "binary/shapes.h"

enum { MOST_SHAPES = 1024 };

static int compare_codes(const void *first, const void *second) {
    const Code *a = first;
    const Code *b = second;
    int order = target_compare(a->target, b->target);
    if (order != 0)
        return order;
    if (a->form != b->form)
        return (int)a->form - (int)b->form;
    if (a->form == FORM_TILE_IR)
        return version_compare(a->tile_ir, b->tile_ir);
    return version_compare(a->ptx, b->ptx);
}

static bool is_same_shape(const Shape *a, const Shape *b) {
    if (a->role != b->role || a->has_unknown_entries != b->has_unknown_entries ||
        a->codes.count != b->codes.count)
        return false;
    for (size_t i = 0; i < a->codes.count; i++)
        if (compare_codes(&a->codes.items[i], &b->codes.items[i]) != 0)
            return false;
    return true;
}

static Shape *add_sorted(Shapes *shapes, const Shape *own) {
    FOR_EACH (shape, *shapes) {
        if (!is_same_shape(shape, own))
            continue;
        shape->count++;
        for (size_t i = 0; i < own->codes.count; i++)
            shape->codes.items[i].size += own->codes.items[i].size;
        return shape;
    }
    if (shapes->count == MOST_SHAPES)
        return NULL;
    Shape added = *own;
    added.count = 1;
    added.codes = (Codes){0};
    FOR_EACH (code, own->codes)
        VEC_PUSH(added.codes, *code);
    VEC_PUSH(*shapes, added);
    return VEC_LAST(*shapes);
}

Shape *shapes_add(Shapes *shapes, const Shape *own) {
    Code room[MOST_CODES];
    for (size_t i = 0; i < own->codes.count; i++)
        room[i] = own->codes.items[i];
    Shape sorted = *own;
    sorted.codes.items = room;
    VEC_SORT(sorted.codes, compare_codes);
    return add_sorted(shapes, &sorted);
}
