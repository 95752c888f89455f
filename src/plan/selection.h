// Chooses the targets of a plan. Judging them is left to plan.c.
#pragma once

#include "plan/request.h"

Targets selection_make(const Request *request, Diagnostics *diags);
