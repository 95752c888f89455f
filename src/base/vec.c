#include "base/vec.h"

#include "base/arena.h"
#include "base/text.h"

enum { FIRST_VEC_CAPACITY = 2 };

void *vec_reserve(void *items, size_t count, size_t *capacity, size_t item_size) {
    if (count < *capacity)
        return items;
    *capacity = size_max(count * 2, FIRST_VEC_CAPACITY);
    void *grown = arena_array(*capacity, item_size);
    if (count)
        memcpy(grown, items, count * item_size);
    return grown;
}

void vec_sort(void *items, size_t count, size_t item_size,
              int (*compare)(const void *, const void *)) {
    // An empty array has no items, and qsort() must not be given NULL.
    if (count > 1)
        qsort(items, count, item_size, compare);
}
