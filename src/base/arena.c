#include "base/arena.h"

#include "base/status.h"

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// With one allocation to a chunk, AddressSanitizer sees every overrun.
#ifdef GPUARCH_SANITIZE
enum { CHUNK_SIZE = 0, ALIGNMENT = 1 };
#else
enum { CHUNK_SIZE = 64 * 1024, ALIGNMENT = 8 };
#endif

typedef struct Chunk {
    struct Chunk *previous;
    max_align_t data[];
} Chunk;

static Chunk *newest;
static char *free_start;
static size_t free_size;

static _Noreturn void out_of_memory(void) {
    fputs("gpuarch: error: out of memory\n", stderr);
    _Exit(STATUS_MACHINE);
}

static void *add_chunk(size_t size) {
    Chunk *chunk = size < SIZE_MAX / 2 ? calloc(1, sizeof(Chunk) + size) : NULL;
    if (!chunk)
        out_of_memory();
    chunk->previous = newest;
    newest = chunk;
    return chunk->data;
}

void *arena_alloc(size_t size) {
    if (size >= CHUNK_SIZE / 4 + 1 || size == 0)
        return add_chunk(size);
    size = (size + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    if (size > free_size) {
        free_start = add_chunk(CHUNK_SIZE);
        free_size = CHUNK_SIZE;
    }
    free_start += size;
    free_size -= size;
    return free_start - size;
}

void *arena_array(size_t count, size_t item_size) {
    if (count > SIZE_MAX / item_size)
        out_of_memory();
    return arena_alloc(count * item_size);
}

void *heap_resize(void *block, size_t size) {
    void *resized = realloc(block, size ? size : 1);
    if (!resized)
        out_of_memory();
    return resized;
}

void *arena_mark(void) {
    free_size = 0;
    return newest;
}

void arena_release(void *mark) {
    while (newest != mark) {
        Chunk *previous = newest->previous;
        free(newest);
        newest = previous;
    }
    free_size = 0;
}
