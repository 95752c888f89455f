// Reads and tests an image's NVIDIA_REQUIRE_* variables, as NVIDIA's container hook does.
//
// In a value, spaces separate alternatives and commas join conditions:
// "cuda>=12.8 brand=tesla,driver>=535,driver<536".
#pragma once

#include "core/model/fleet.h"

// From worst to best, so that all of some conditions is their least, and any is their greatest.
typedef enum { TRUTH_FALSE, TRUTH_UNKNOWN, TRUTH_TRUE } Truth;

typedef enum { KEY_CUDA, KEY_DRIVER, KEY_ARCH, KEY_BRAND } HookConditionKey;

typedef struct {
    HookConditionKey key;
    bool if_less;
    bool if_equal;
    bool if_greater;
    const char *value;
} HookCondition;

typedef VEC(HookCondition) HookConditions;

typedef struct {
    VEC(HookConditions) alternatives;
    const char *malformed; // the first condition that cannot be read, or NULL
} Requirement;

Requirement requirement_read(const char *text);
// It is unknown where it depends on a driver or a brand that the group does not tell.
Truth requirement_holds(const Requirement *requirement, const Group *group);
