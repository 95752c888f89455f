#include "base/vec.h"

#include "base/arena.h"

#include <string.h>

void *vec_reserve(void *items, size_t count, size_t *capacity, size_t item_size) {
    if (count < *capacity)
        return items;
    *capacity = count ? count * 2 : 2;
    void *grown = arena_array(*capacity, item_size);
    if (count)
        memcpy(grown, items, count * item_size);
    return grown;
}
