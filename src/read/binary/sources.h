// Which source file a container was compiled from.
#pragma once

#include "read/binary/fatbin/container.h"
#include "read/binary/kind.h"

// Start with the file and its kind, and the rest zeroed. Its symbols are read on first need.
typedef struct {
    Blob file;
    BinaryKind kind;

    bool tried;
    Blob names;
    struct SourceMark *marks;
    size_t mark_count;
} SourceFinder;

// NULL where the binary does not tell.
const char *sources_find(SourceFinder *sources, const Container *container);
void sources_release(SourceFinder *sources);
