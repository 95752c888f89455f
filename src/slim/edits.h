// What is to change in a file, container by container. Making the list writes nothing.
#pragma once

#include "archive/objects.h"
#include "slim/choice.h"

typedef struct {
    uint64_t offset; // in the file
    uint64_t header_size;
    uint64_t payload_size;
    Buffer mark;         // goes at the end of the header; mostly empty
    bool loses_its_code; // only the header stays, to carry the mark
} KeptEntry;

// The entries that stay move to the front, and the rest of the container becomes zeros.
typedef struct {
    uint64_t offset; // in the file
    uint64_t old_size;
    VEC(KeptEntry) kept;
} Edit;

typedef VEC(Edit) Edits;

typedef struct {
    Edits edits;           // in the order of their offsets
    uint64_t bytes_before; // of all containers within reach
    uint64_t bytes_after;
} EditList;

// The objects must be undamaged.
EditList edits_for(Objects objects, const Needs *needs, Reach reach);
uint64_t kept_payload_size(const KeptEntry *entry);
// With the container's header.
uint64_t edit_new_size(const Edit *edit);
