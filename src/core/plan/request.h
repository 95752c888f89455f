// What to plan for, and which of the toolkit's targets suits one GPU.
#pragma once

#include "core/consumer/consumer.h"
#include "core/model/fleet.h"
#include "core/model/policy.h"
#include "core/model/toolkit.h"

typedef struct {
    Fleet fleet;
    Toolkit toolkit;
    Policy policy;
    Consumer consumer;  // What it does not accept, the planner does not choose.
    Strings selectable; // For advice: the groups that come from an inventory, and so suit --select.
} Request;

// Whether the toolkit, the consumer and the policy all allow the target.
bool request_allows(const Request *request, Target target);
// Whether the GPU can take what the consumer builds for this entry of its list.
bool request_fits(const Request *request, Target entry, Capability gpu);
// Finds the best allowed target of this kind for the GPU. Returns false when there is none.
bool request_choose(const Request *request, CodeKind kind, Capability gpu, Target *chosen);
