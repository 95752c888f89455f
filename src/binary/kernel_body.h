// What a kernel does, as far as its first straight run of instructions shows it.
#pragma once

#include "binary/blob.h"
#include "model/capability.h"

typedef enum {
    BODY_ABSENT,
    BODY_EMPTY,
    BODY_TRAPS,
    BODY_WORKS,
    BODY_UNKNOWN, // its instructions are of an encoding that data/instructions.tsv lacks
    BODY_CALLS,   // it always calls something, and then ends; the callee decides what it does
} Body;

typedef enum {
    EFFECT_NONE,
    EFFECT_WORK,
    EFFECT_CALL,
    EFFECT_BRANCH,
    EFFECT_EXIT,
    EFFECT_TRAP
} Effect;

// Follows a kernel from its start. A zeroed one is ready for use.
typedef struct {
    bool has_worked;
    bool has_called;
    Body body; // BODY_ABSENT until it is known
} BodyWalk;

// Takes the next instruction. Returns false once the body is known.
bool body_walk_step(BodyWalk *walk, Effect effect);
// Whether a device function of this name never returns.
bool function_traps(const char *name);

// Of a kernel in a cubin. `code` is in memory.
Body body_of_machine_code(Blob code, Capability cc);
