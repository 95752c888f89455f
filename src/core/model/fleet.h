// The GPUs that a binary must run on.
#pragma once

#include "base/text.h"
#include "core/model/capability.h"

// GPUs of one model, under one driver.
typedef struct {
    const char *name;
    const char *gpu; // as the user spelled it; NULL when only the capability was given
    Capability cc;
    Driver driver; // optional
    Version cuda;  // optional: the CUDA level in effect, which outranks the driver's
    Strings hosts; // optional: host lists, not expanded
    int count;     // optional: cards in each host
    Strings tags;
} Group;

typedef VEC(Group) Fleet;

// The CUDA level stated, or else the driver's. Unknown when neither tells.
Version group_level(const Group *group);
// "volta (Tesla V100, 7.0)"
const char *group_describe(const Group *group);
// "driver 535.104.05 (CUDA 12.2)"
const char *group_describe_driver(const Group *group);

// Whether one of the words is its name or a tag.
bool group_answers_to(const Group *group, Strings words);
// The groups that answer to the words.
Fleet fleet_select(Fleet fleet, Strings words);
// The names and tags that fleet_select() takes.
Strings fleet_words(Fleet fleet);
