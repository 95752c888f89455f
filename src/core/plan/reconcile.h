// Compares what the user stated with the GPUs of this machine. It changes no flags.
#pragma once

#include "core/plan/plan.h"

// Warns of a visible GPU that the plan would not serve.
void reconcile_plan(const Request *request, const Plan *plan, Fleet local, Diagnostics *diags);
// Warns when this host is listed with another model or driver.
void reconcile_listing(Fleet stated, Fleet local, const char *host, Diagnostics *diags);
