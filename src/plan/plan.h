// Fleet + toolkit + policy -> the targets to compile, and a verdict for each group.
#pragma once

#include "plan/outcome.h"
#include "plan/request.h"

typedef struct {
    Targets targets;
    Outcomes outcomes;     // in the fleet's order
    Targets compiled, ran; // filled in by verification
} Plan;

Plan plan_make(const Request *request, Diagnostics *diags);
// The same request for a consumer that is filled in on the side, such as TORCH_CUDA_ARCH_LIST under
// `exec`. Where it cannot serve the fleet, it gets the plan's own targets, to fail loudly on them.
Targets plan_for_other_consumer(const Request *request, const Plan *plan, Consumer consumer,
                                Diagnostics *diags);
const char *plan_verified_name(const Plan *plan, Target target);
