// The objects that a file is made of: one, or those of a static archive.
#pragma once

#include "read/archive/contents.h"
#include "read/binary/reading.h"

typedef struct {
    Blob bytes;
    BinaryKind kind;
    bool is_unlinked; // an object that has yet to go through a link
    const char *name; // in a static archive
} Object;

typedef VEC(Object) Objects;

// There are none in a file of another kind. The name tells a .fatbin file that starts wrongly.
// After a fault of the archive, these are the objects before it.
Objects objects_of(Blob file, const char *name, Fault *fault);
// Adds their GPU code, up to the first damage. They count as one file, since a link may take any.
void objects_read(Objects objects, Reading *reading);
