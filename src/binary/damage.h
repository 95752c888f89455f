// Where a file stops making sense. Recording it takes no memory.
#pragma once

#include "binary/blob.h"

typedef struct {
    const char *what; // NULL while there is none
    uint64_t offset;  // from the start of the file
} Damage;

// Records damage at an offset within the blob. Returns false, for the caller to pass on.
static inline bool damage_at(Damage *damage, Blob blob, uint64_t offset, const char *what) {
    *damage = (Damage){what, blob.start + offset};
    return false;
}
