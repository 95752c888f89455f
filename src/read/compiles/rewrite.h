// What `exec --force` does to the targets of one nvcc call, and the record from which its stand-in
// nvcc knows that.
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

// What a stand-in nvcc keeps in its folder. commands/exec/force makes the folder.
typedef struct {
    const char *folder;
    const char *nvcc; // the real one
    const char *root; // the real toolkit's folder
    ForcePlan plan;
} StandIn;

// The contents of the file that stand_in_plan_file() names. They do not depend on the folder.
Buffer stand_in_record(const StandIn *stand_in);
// False unless the folder holds a whole record.
bool stand_in_load(const char *folder, StandIn *stand_in);
// Loads the stand-in that this nvcc is, if it is one.
bool stand_in_load_for_nvcc(const char *nvcc, StandIn *stand_in);
