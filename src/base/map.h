// A hash table from strings to pointers. A zeroed one is empty.
#pragma once

#include <stddef.h>

typedef struct {
    struct MapSlot *slots;
    size_t count;
    size_t capacity;
} Map;

void *map_get(const Map *map, const char *key);
// The key is not copied.
void map_set(Map *map, const char *key, void *value);
