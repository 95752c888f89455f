// Will the list that a variable holds serve the fleet?
#pragma once

#include "consumer/variables.h"
#include "plan/outcome.h"
#include "plan/request.h"

typedef struct {
    ListVariable variable;
    const char *value;
    Version installed;   // The installed release of the consumer's package, where known.
    bool fleet_is_local; // The fleet is this machine's GPUs, so that `native` is right.
} VariableSetting;

// The request's toolkit is the one that the variable's consumer takes. Only warnings and errors are
// reported, each with a fix. There are no outcomes where the value names nothing to judge.
Outcomes variable_check(const VariableSetting *setting, const Request *request, Diagnostics *diags);
