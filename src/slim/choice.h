// Which entries of a container `slim` keeps. The judge decides what a group loads.
#pragma once

#include "binary/index.h"
#include "model/policy.h"

typedef enum {
    REACH_USUAL,    // the usual sections, where every container keeps at least one entry
    REACH_THOROUGH, // see data/slim-libraries.tsv
} Reach;

typedef struct {
    Fleet fleet;
    const Policy *policy; // for the PTX that is kept for future GPUs
} Needs;

typedef struct {
    bool keeps[MOST_ENTRIES]; // in the order of the container's entries
} Choice;

// `name` is that of the file, without its folder.
Reach choice_reach(const char *name, Fleet fleet);
// The next container within reach, those of the usual sections first. NULL at the end.
const Container *next_within_reach(Index *index, Reach reach);
// Marks what the fleet needs, and what is not understood. That may be nothing.
void choice_make(Choice *choice, const Container *container, const Needs *needs);
// Marks every cubin that some group can run. A device link takes the target that it is told to,
// which need not be the best one for any group.
void choice_keep_runnable(Choice *choice, const Container *container, Fleet fleet);
// Marks the smallest cubin or PTX, unless one is marked already.
void choice_keep_one(Choice *choice, const Container *container);
