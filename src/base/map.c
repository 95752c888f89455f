#include "base/map.h"

#include "base/arena.h"
#include "base/text.h"

// A capacity is a power of two, and at least half of the slots are empty.
enum { FIRST_MAP_CAPACITY = 16 };

typedef struct MapSlot {
    const char *key;
    void *value;
} MapSlot;

static MapSlot *find_slot(const Map *map, const char *key) {
    uint64_t hash = bytes_hash(key, strlen(key));
    size_t index = (size_t)hash & (map->capacity - 1);
    while (map->slots[index].key && !text_equal(map->slots[index].key, key))
        index = (index + 1) & (map->capacity - 1);
    return &map->slots[index];
}

void *map_get(const Map *map, const char *key) {
    return map->count ? find_slot(map, key)->value : NULL;
}

static void grow(Map *map) {
    Map grown = {.count = map->count, .capacity = size_max(map->capacity * 2, FIRST_MAP_CAPACITY)};
    grown.slots = arena_array(grown.capacity, sizeof(MapSlot));
    for (size_t i = 0; i < map->capacity; i++)
        if (map->slots[i].key)
            *find_slot(&grown, map->slots[i].key) = map->slots[i];
    *map = grown;
}

void map_set(Map *map, const char *key, void *value) {
    if (map->count * 2 >= map->capacity)
        grow(map);
    MapSlot *slot = find_slot(map, key);
    if (!slot->key)
        map->count++;
    *slot = (MapSlot){key, value};
}
