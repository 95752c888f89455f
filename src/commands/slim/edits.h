// What is to change in a file, container by container. Making the list writes nothing.
#pragma once

#include "core/model/policy.h"
#include "read/archive/objects.h"
#include "read/binary/index.h"

typedef enum {
    REACH_USUAL,    // the usual sections, where every container keeps at least one entry
    REACH_THOROUGH, // see data/slim-libraries.tsv
} Reach;

typedef struct {
    Fleet fleet;
    const Policy *policy; // for the PTX that is kept for future GPUs
} Needs;

// `name` is that of the file, without its folder.
Reach choice_reach(const char *name, Fleet fleet);
// The next container within reach, those of the usual sections first. NULL at the end.
const Container *next_within_reach(Index *index, Reach reach);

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
// With the container's header.
uint64_t edit_new_size(const Edit *edit);

// Writes a file anew with its edits made. No byte outside an edited container moves or changes.
// The output starts empty. Runs of zeros are left unwritten, so that they become holes.
// After a failure, os_error() gives the cause.
bool rewrite_with_edits(Blob old, Edits edits, File *output);
