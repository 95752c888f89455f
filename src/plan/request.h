// What to plan for, and which of the toolkit's targets suits one GPU.
#pragma once

#include "consumer/consumer.h"
#include "model/fleet.h"
#include "model/policy.h"
#include "model/toolkit.h"

typedef struct {
    Fleet fleet;
    Toolkit toolkit;
    Policy policy;
    Consumer consumer; // What it does not accept, the planner does not choose.
} Request;

// Whether the toolkit, the consumer and the policy all allow the target.
bool request_allows(const Request *request, Target target);
// Finds the best allowed target of this kind for the GPU. Returns false when there is none.
bool request_choose(const Request *request, CodeKind kind, Capability gpu, Target *chosen);
