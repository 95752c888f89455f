// What to plan for, and which of the toolkit's targets suits one GPU.
#pragma once

#include "model/fleet.h"
#include "model/policy.h"
#include "model/toolkit.h"

// The program that will read the list. What it cannot express, the planner does not choose.
// A zeroed one takes everything.
typedef struct {
    const char *name;
    bool lacks_family;
    bool lacks_lone_ptx; // PTX comes only with the cubin of the same target
    bool is_torch;
    Version torch; // the release, where known
} Consumer;

typedef struct {
    Fleet fleet;
    Toolkit toolkit;
    Policy policy;
    Consumer consumer;
} Request;

Consumer consumer_torch(Version release);
bool consumer_accepts(const Consumer *consumer, Target target);

// Whether the toolkit, the consumer and the policy all allow the target.
bool request_allows(const Request *request, Target target);
// The best allowed target of this kind for the GPU; false when there is none.
bool request_choose(const Request *request, CodeKind kind, Capability gpu, Target *chosen);
