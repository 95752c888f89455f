// Will a typed list serve the fleet?
#pragma once

#include "plan/outcome.h"
#include "plan/request.h"

typedef struct {
    Consumer consumer;
    ArchList list;
    Outcomes outcomes;
    Targets rejected; // By the toolkit, or for lack of a required feature.
    Targets unneeded;
    const char *corrected; // In the same spelling; NULL when no list serves the fleet.
} ListCheck;

// The request's consumer is the list's. `origin` names the list in messages, and may be NULL.
ListCheck list_check(ArchList list, const Request *request, const char *origin, Diagnostics *diags);
