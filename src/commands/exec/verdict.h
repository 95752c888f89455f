// The verdict on a whole build, and what to do about it. It does no I/O.
#pragma once

#include "commands/exec/evidence/built.h"
#include "core/plan/plan.h"

typedef struct {
    const Request *request;
    const Plan *plan;
    const ForcePlan *forced; // under --force
    bool stand_in_was_reached;
    const char *project; // whose own variable was set; optional
} BuildIntent;

typedef struct {
    Strings lines; // what was judged, and each group's verdict
    bool follows_plan;
} BuildVerdict;

// A group that can run nothing of what was built is an error. Any lesser trouble is a warning.
BuildVerdict verdict_on_build(const Built *built, const BuildIntent *intent, Diagnostics *diags);
