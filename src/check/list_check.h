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
    Targets planned;       // What a list that serves the fleet would build.
    const char *corrected; // In the same spelling; NULL when no list serves the fleet.
} ListCheck;

// The request's consumer is the list's. `origin` names the list in messages, and may be NULL.
ListCheck list_check(ArchList list, const Request *request, const char *origin, Diagnostics *diags);
// The checked list as Torch's CMake files take it. An `f` target that they may refuse becomes the
// `a` targets of the GPUs that it serves, and a list that names nothing, such as `native`, the
// plan.
const char *list_check_for_torch_cmake(const ListCheck *check, const Request *request);
