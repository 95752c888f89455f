// What is compiled.
#pragma once

#include "base/text.h"
#include "core/model/capability.h"

typedef enum { CODE_CUBIN, CODE_PTX } CodeKind;
// In the order of the features they allow.
typedef enum { VARIANT_PLAIN, VARIANT_FAMILY, VARIANT_SPECIFIC } Variant;

typedef struct {
    CodeKind kind;
    Capability cc;
    Variant variant;
} Target;

typedef VEC(Target) Targets;

// Reads the "90a" of sm_90a and moves the cursor past it. The target is a cubin.
bool target_scan(const char **cursor, Target *target);
// The same for 9.0a.
bool target_scan_dotted(const char **cursor, Target *target);
// Takes sm_90a and compute_90.
bool target_parse(const char *name, Target *target);
Target target_as(Target target, CodeKind kind);
const char *target_name(Target target);   // sm_90a
const char *target_number(Target target); // 90a
const char *target_dotted(Target target); // 9.0a
// By capability, then variant, and a cubin before its PTX.
int target_compare(Target a, Target b);
// nvcc counts sm_100 and sm_100f as the same code twice, and refuses the pair.
bool targets_clash(Target a, Target b);

bool targets_contain(Targets targets, Target target);
// Keeps the list in order, and without repeats.
void targets_add(Targets *targets, Target target);
void targets_add_all(Targets *targets, Targets more);
Targets targets_of_kind(Targets targets, CodeKind kind);
Targets targets_as(Targets targets, CodeKind kind);
Strings targets_names(Targets targets);
const char *targets_text(Targets targets); // "sm_80 compute_80", or "nothing"
// The reverse. Words that name no target are passed over.
Targets targets_from_text(const char *text);
// The PTX that carries these targets to GPUs to come: that of the highest plain one. PTX for 12.x
// serves no 10.x, so there the highest plain one below 11 gets PTX too.
Targets targets_for_future_gpus(Targets targets);
