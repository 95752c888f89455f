// Chooses the targets of a plan. Judging them is left to plan.c.
#pragma once

#include "core/plan/outcome.h"
#include "core/plan/request.h"

// Planning for a project that takes one architecture.

// Whether the group has no code only because the one entry went to other groups.
bool single_crowds_out(const Request *request, const Outcome *outcome);
// Where one build cannot give every group a cubin, says how to split the fleet among several.
void single_report_builds(const Request *request, Outcomes outcomes, Diagnostics *diags);

// The targets to write into the consumer's list.
Targets selection_make(const Request *request, Diagnostics *diags);
