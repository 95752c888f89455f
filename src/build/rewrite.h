// What `exec --force` does to the targets of one nvcc call.
#pragma once

#include "consumer/nvcc_args.h"

typedef enum {
    FORCE_NOT_A_BUILD, // a query, or a call without input
    FORCE_REWRITE,
    FORCE_LEAVE_ALONE,
} ForceAction;

// What the stand-in nvcc needs to know of the plan.
typedef struct {
    Targets targets;
    Targets gpus; // the fleet's capabilities, each as its plain cubin
} ForcePlan;

typedef struct {
    ForceAction action;
    Targets targets;       // what the call builds afterwards
    Strings options;       // for FORCE_REWRITE: these take the place of its architecture options
    bool drops_lto_option; // and of its -dlto
    const char *remark;    // for the closing summary; optional
} Rewrite;

Rewrite rewrite_decide(const NvccCall *call, const ForcePlan *plan);
// What the call asked for, for the closing summary.
const char *rewrite_describe_call(const NvccCall *call);
