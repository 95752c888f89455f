// Planning for a project that takes one architecture.
#pragma once

#include "plan/outcome.h"
#include "plan/request.h"

// The one entry that serves the most groups best; empty where none serves any.
Targets single_choose(const Request *request);
// Whether the group has no code only because the one entry went to other groups.
bool single_crowds_out(const Request *request, const Outcome *outcome);
// Where one build cannot give every group a cubin, says how to split the fleet among several. That
// has the severity `failure` if a group is left with nothing that counts, and is otherwise a note.
void single_report_builds(const Request *request, Outcomes outcomes, Severity failure,
                          Diagnostics *diags);
