// The one judge: does this code run on that GPU with that driver, and if not, why not?
// Planning, checking and slimming all ask here.
#pragma once

#include "core/model/fleet.h"
#include "core/model/target.h"

// From best to worst.
typedef enum {
    VERDICT_NATIVE,
    VERDICT_COMPATIBLE,
    VERDICT_JIT,
    VERDICT_PARTIAL,
    VERDICT_FAILS
} Verdict;

// What stops code from running. A later one is met earlier when a program starts.
typedef enum {
    OBSTACLE_NONE,
    OBSTACLE_NO_CODE,
    OBSTACLE_FORM_TOO_NEW,
    OBSTACLE_PTX_TOO_NEW,
    OBSTACLE_DRIVER_TOO_OLD, // for the toolkit's runtime
    OBSTACLE_DRIVER_DROPPED_GPU,
} Obstacle;

// Why a GPU cannot take a target, whatever the driver.
typedef enum {
    MISFIT_NONE,
    MISFIT_FOR_NEWER_GPUS,
    MISFIT_OTHER_CHIP,   // `a` code
    MISFIT_OTHER_FAMILY, // `f` code
    MISFIT_OTHER_MAJOR,
    MISFIT_TEGRA,
    MISFIT_ISOLATED, // one of the two is no Tegra, and still shares cubins with no other
    MISFIT_ORIN,     // a desktop cubin, which an Orin takes only on a newer stack
} Misfit;

// How code is stored. Only some drivers know the later forms.
typedef enum {
    FORM_CLASSIC,
    FORM_ZSTD,         // an older driver chooses it, and then fails
    FORM_CONCATENATED, // with others in one entry, which an older driver passes over
    FORM_TILE_IR,      // it has the role of PTX, and an older driver passes over it
} Form;

typedef struct {
    Target target;
    Version ptx;   // the dialect of PTX code, where known
    uint64_t size; // in a binary: the bytes it takes
    Form form;
    Version tile_ir; // its dialect, which is numbered like the CUDA level that reads it
} Code;

typedef VEC(Code) Codes;

typedef struct {
    Verdict verdict;
    Obstacle obstacle;

    // Unless the obstacle is OBSTACLE_NO_CODE: what the driver chooses, and its place in the list.
    Code code;
    size_t chosen;
    // Better code that the driver is too old to see. Its form is FORM_CLASSIC when there is none.
    Code passed_over;
    bool assumes_orin_takes_it; // which no NVIDIA document promises

    // With OBSTACLE_NO_CODE: the target that comes nearest, and why it does not fit. The misfit
    // is MISFIT_NONE when there is no code at all.
    Target nearest;
    Misfit misfit;
} Judgement;

// Whether the GPU can take this target at all, given a new enough driver.
bool compat_target_fits(Target target, Capability gpu);
// `codes` is one container: the driver picks one entry and does not fall back on another.
// `toolkit` is the release that built it, where known.
Judgement compat_judge(Codes codes, Version toolkit, const Group *group);
// The same for a container that this toolkit would build from these targets.
Judgement compat_judge_targets(Targets targets, Version toolkit, const Group *group);
// Whether the driver may take this one of the codes. Where the driver is not known, or the rules
// leave it a choice, that holds for several.
bool compat_may_choose(Codes codes, size_t index, const Group *group);
// What stops the group's driver from running PTX that this toolkit's nvcc or NVRTC writes for it.
// With OBSTACLE_PTX_TOO_NEW, the toolkit's cubins still run.
Obstacle compat_ptx_obstacle(Version toolkit, const Group *group);
// Whether the verdict rests on a driver that the group does not state, or that the tables lack.
bool compat_driver_assumed(const Group *group, Version toolkit);

// Whether a compile or a container is only `a` or `f` code, which is meant for some GPUs alone.
// The plain PTX that -arch=sm_90a brings along does not count against that.
bool targets_are_specialised(Targets targets);

// The CUDA level from which drivers know the code's form. Unknown when all do.
Version code_form_level(const Code *code);
// The same for its form and its PTX dialect together.
Version code_level_needed(const Code *code);
Codes codes_built_by(Targets targets, Version toolkit);
Targets codes_targets(Codes codes);
const char *verdict_name(Verdict verdict);
