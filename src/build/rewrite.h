// What `exec --force` does to one nvcc call.
#pragma once

#include "consumer/nvcc_args.h"

typedef enum {
    FORCE_NOT_A_BUILD, // a query, or a call without input
    FORCE_REWRITE,
    FORCE_SPECIALISED, // it names only `a` and `f` targets, and is left alone
    FORCE_SINGLE_KEPT, // its output takes one architecture, and the one it names will do
} ForceAction;

// What the stand-in nvcc needs to know of the plan.
typedef struct {
    Targets targets;
    Targets gpus; // the fleet's capabilities, each as its plain cubin
} ForcePlan;

// Sets *targets for FORCE_REWRITE.
ForceAction force_decide(const NvccCall *call, const ForcePlan *plan, Targets *targets);
// What the call asked for, for the closing summary.
const char *force_describe_call(const NvccCall *call);
