// Arenas, and the arrays of base/vec.h that grow in them.
#include "base/arena.h"

#include "base/diag.h"
#include "base/text.h"

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// With one allocation to a chunk, AddressSanitizer sees every overrun.
#ifdef GPUARCH_SANITIZE
enum { LARGEST_SHARED_BLOCK = 0 };
#else
enum { LARGEST_SHARED_BLOCK = 16 << 10 };
#endif

// Chunks double in size, so that an arena which holds little costs little.
enum { FIRST_CHUNK_SIZE = 1 << 10, LARGEST_CHUNK_SIZE = 64 << 10, ARENA_ALIGNMENT = 8 };
enum { FIRST_VEC_CAPACITY = 2 };

typedef struct Chunk {
    struct Chunk *previous;
    uint64_t data[];
} Chunk;

struct Arena {
    Arena *outer;
    Chunk *newest;
    char *free_start;
    size_t free_size;
    size_t chunk_size; // of the last chunk that blocks share
};

static Arena lasting;
static Arena *current = &lasting;

static _Noreturn void out_of_memory(void) {
    fputs("gpuarch: error: out of memory\n", stderr);
    _Exit(STATUS_MACHINE);
}

static void *add_chunk(size_t size) {
    if (size >= SIZE_MAX / 2)
        out_of_memory();
    Chunk *chunk = calloc(1, sizeof(Chunk) + size);
    if (!chunk)
        out_of_memory();
    chunk->previous = current->newest;
    current->newest = chunk;
    return chunk->data;
}

static void add_shared_chunk(size_t needed) {
    size_t size = size_max(current->chunk_size * 2, FIRST_CHUNK_SIZE);
    size = size_max(size_min(size, LARGEST_CHUNK_SIZE), needed);
    current->free_start = add_chunk(size);
    current->free_size = size;
    current->chunk_size = size;
}

void *arena_alloc(size_t size) {
    // A large block gets a chunk of its own, so that the rest of the shared one is not wasted.
    if (size > LARGEST_SHARED_BLOCK || size == 0)
        return add_chunk(size);
    size = (size + ARENA_ALIGNMENT - 1) / ARENA_ALIGNMENT * ARENA_ALIGNMENT;
    if (size > current->free_size)
        add_shared_chunk(size);
    void *block = current->free_start;
    current->free_start += size;
    current->free_size -= size;
    return block;
}

void *arena_array(size_t count, size_t item_size) {
    if (count > SIZE_MAX / item_size)
        out_of_memory();
    return arena_alloc(count * item_size);
}

void *heap_resize(void *block, size_t size) {
    if (size == 0)
        size = 1; // realloc() may answer a size of 0 with NULL.
    void *resized = realloc(block, size);
    if (!resized)
        out_of_memory();
    return resized;
}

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

Arena *arena_mark(void) {
    Arena *arena = heap_resize(NULL, sizeof *arena);
    *arena = (Arena){.outer = current};
    current = arena;
    return arena;
}

void arena_release(Arena *mark) {
    while (mark->newest) {
        Chunk *previous = mark->newest->previous;
        free(mark->newest);
        mark->newest = previous;
    }
    current = mark->outer;
    free(mark);
}

void arena_keep(Arena *mark) {
    while (mark->newest) {
        Chunk *chunk = mark->newest;
        mark->newest = chunk->previous;
        chunk->previous = mark->outer->newest;
        mark->outer->newest = chunk;
    }
    arena_release(mark);
}

Arena *arena_current(void) {
    return current;
}

Arena *arena_lasting(void) {
    return &lasting;
}

Arena *arena_use(Arena *arena) {
    Arena *before = current;
    current = arena;
    return before;
}

void arena_load_once(bool *done, void (*load)(void)) {
    if (*done)
        return;
    *done = true;
    Arena *before = arena_use(&lasting);
    load();
    arena_use(before);
}
