// What `exec --force` does to the targets of one nvcc call.
#pragma once

#include "core/consumer/nvcc_args.h"

typedef enum {
    FORCE_NOT_A_BUILD, // a query, or a call without input
    FORCE_REWRITE,
    FORCE_LEAVE_ALONE,
} ForceAction;

typedef enum {
    FORCE_RULE_REPLACE, // give each call the plan
    FORCE_RULE_NARROW,  // drop what no group needs, and add nothing
} ForceRule;

// What the stand-in nvcc needs to know of the plan.
typedef struct {
    Targets targets;
    Targets gpus; // the fleet's capabilities, each as its plain cubin
    ForceRule rule;
    Version toolkit; // which decides what -arch=all stands for
} ForcePlan;

typedef struct {
    ForceAction action;
    Targets targets;       // what the call builds afterwards
    Strings options;       // for FORCE_REWRITE: these take the place of its architecture options
    bool drops_lto_option; // and of its -dlto
    const char *remark;    // for the closing summary; optional
} Rewrite;

// The targets for which a rewritten call compiles its source, though the build did not ask for
// them.
typedef struct {
    Targets targets;
    Targets lower; // those of them that are older than all that the build asked for
} Additions;

Rewrite rewrite_decide(const NvccCall *call, const ForcePlan *plan);
Additions rewrite_additions(const NvccCall *call, const Rewrite *rewrite, const ForcePlan *plan);
// What the call asked for, for the closing summary.
const char *rewrite_describe_call(const NvccCall *call);
