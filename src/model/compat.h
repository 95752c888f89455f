// Does this code run on that GPU with that driver? Planning and checking both ask here.
#pragma once

#include "model/fleet.h"
#include "model/target.h"

// From best to worst.
typedef enum {
    VERDICT_NATIVE,
    VERDICT_COMPATIBLE,
    VERDICT_JIT,
    VERDICT_PARTIAL,
    VERDICT_FAILS
} Verdict;

typedef enum {
    OBSTACLE_NONE,
    OBSTACLE_NO_CODE,
    OBSTACLE_PTX_TOO_NEW,
    OBSTACLE_DRIVER_TOO_OLD, // for the toolkit's runtime
    OBSTACLE_DRIVER_DROPPED_GPU,
} Obstacle;

typedef struct {
    Target target;
    Version ptx;   // the dialect of PTX code, where known
    uint64_t size; // in a binary: the bytes it takes
} Code;

typedef VEC(Code) Codes;

typedef struct {
    Verdict verdict;
    Obstacle obstacle;
    Code code; // what the driver chooses, unless there is none
} Judgement;

// Whether the GPU can take this target at all, given a new enough driver.
bool compat_target_fits(Target target, Capability gpu);
// `codes` is one container: the driver picks one entry and does not fall back on another.
// `toolkit` is the release that built it, where known.
Judgement compat_judge(Codes codes, Version toolkit, const Group *group);
// Whether the verdict rests on a driver that the group does not state, or that the tables lack.
bool compat_driver_assumed(const Group *group, Version toolkit);

Codes codes_built_by(Targets targets, Version toolkit);
Targets codes_targets(Codes codes);
const char *verdict_name(Verdict verdict);
