// Fleet + toolkit + consumer + policy -> the targets to compile, and a verdict for each group.
#pragma once

#include "core/plan/outcome.h"
#include "core/plan/request.h"

typedef struct {
    Targets listed;    // What the consumer is told.
    Targets targets;   // What it then builds. It differs for some projects, and for clang.
    Outcomes outcomes; // In the fleet's order.

    // Verification fills these in.
    Targets compiled;
    Targets ran;
} Plan;

Plan plan_make(const Request *request, Diagnostics *diags);
// How the group fares with the targets that the request's consumer has built.
Outcome plan_outcome(const Request *request, Targets built, const Group *group);
// The same request for a consumer whose variable is set on the side, as under `exec`. Where that
// consumer cannot serve the fleet, it gets the plan's own targets, so as to fail loudly on them.
Targets plan_for_other_consumer(const Request *request, const Plan *plan, Consumer consumer,
                                Diagnostics *diags);
