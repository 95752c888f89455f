// Memory that is freed all at once, or never. Running out of it ends the process.
//
// Everything is allocated in the current arena. At first that is the lasting one, which lives
// until the process ends. Work that repeats, such as reading one file of many, goes like this:
//
//     Arena *outer = arena_current();
//     Arena *scratch = arena_mark();
//     ... work ...
//     arena_use(outer);
//     ... copy what is to be kept ...
//     arena_release(scratch);
//
// A Buffer, VEC or Map grows in the current arena, whichever one it started in.
#pragma once

#include <stdbool.h>
#include <stddef.h>

typedef struct Arena Arena;

// The memory is zeroed.
void *arena_alloc(size_t size);
void *arena_array(size_t count, size_t item_size);
// For large or short-lived blocks, which the caller frees.
void *heap_resize(void *block, size_t size);

// Starts an empty arena, and makes it the current one.
Arena *arena_mark(void);
// Frees it, and goes back to the arena that was current when it was started.
void arena_release(Arena *mark);
// Ends it in the same way, but hands all that it holds to that outer arena.
void arena_keep(Arena *mark);

Arena *arena_current(void);
Arena *arena_lasting(void);
// Makes an arena the current one, and returns the one that was.
Arena *arena_use(Arena *arena);
// Calls `load` in the lasting arena, unless *done says that it has been called. A table that is
// built on first use and kept in a static variable must be built this way.
void arena_load_once(bool *done, void (*load)(void));
