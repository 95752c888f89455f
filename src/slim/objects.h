// The objects that a file is made of: one, or those of a static archive.
#pragma once

#include "binary/index.h"
#include "slim/choice.h"

typedef struct {
    Blob bytes;
    BinaryKind kind;
    bool is_unlinked; // an object that has yet to go through a link
} Object;

typedef VEC(Object) Objects;

// There are none in a file of another kind. The name tells a .fatbin file that starts wrongly.
Objects objects_of(Blob file, const char *name);
// The GPU code in all of them, as `check` reads it. Returns NULL, or how they are damaged.
const char *objects_read(Objects objects, const char *path, Fleet fleet, CodeFile *code);
// The next container within reach, those of the usual sections first. NULL at the end.
const Container *objects_next_container(Index *index, Reach reach);
