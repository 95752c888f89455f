// Memory that lives until the process ends. Running out of it ends the process.
#pragma once

#include <stddef.h>

// The memory is zeroed.
void *arena_alloc(size_t size);
void *arena_array(size_t count, size_t item_size);
// For large or short-lived blocks, which the caller frees.
void *heap_resize(void *block, size_t size);

// Frees all that was allocated after arena_mark(); the fuzzers run many inputs in one process.
void *arena_mark(void);
void arena_release(void *mark);
