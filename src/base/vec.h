// Growable arrays in the arena. A zeroed one is empty.
#pragma once

#include <stddef.h>
#include <stdlib.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

#define VEC(Type)                                                                                  \
    struct {                                                                                       \
        Type *items;                                                                               \
        size_t count;                                                                              \
        size_t capacity;                                                                           \
    }

// Pointers into the array do not survive this.
#define VEC_PUSH(vec, ...)                                                                         \
    ((vec).items = vec_reserve((vec).items, (vec).count, &(vec).capacity, sizeof *(vec).items),    \
     (vec).items[(vec).count] = (__VA_ARGS__), (void)(vec).count++)

#define VEC_LAST(vec) (&(vec).items[(vec).count - 1])

#define VEC_SORT(vec, compare) vec_sort((vec).items, (vec).count, sizeof *(vec).items, compare)

// Declares `item` as a pointer to each element in turn.
// NOLINTBEGIN(bugprone-macro-parentheses): `item` is a name
#define FOR_EACH(item, vec)                                                                        \
    for (__typeof__(*(vec).items) *item = (vec).items; item && item < (vec).items + (vec).count;   \
         item++)
// NOLINTEND(bugprone-macro-parentheses)

void *vec_reserve(void *items, size_t count, size_t *capacity, size_t item_size);
void vec_sort(void *items, size_t count, size_t item_size,
              int (*compare)(const void *, const void *));
