// Chooses the targets of a plan. Judging them is left to plan.c.
#pragma once

#include "plan/request.h"

// The targets to write into the consumer's list.
Targets selection_make(const Request *request, Diagnostics *diags);
