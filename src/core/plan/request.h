// What to plan for, and which of the toolkit's targets suits one GPU.
#pragma once

#include "core/consumer/consumer.h"
#include "core/model/fleet.h"
#include "core/model/policy.h"
#include "core/model/toolkit.h"

// Where a fleet came from, in the order in which the places are tried.
typedef enum {
    FLEET_FROM_NOWHERE,
    FLEET_FROM_COMMAND,  // --gpu or -i
    FLEET_FROM_VARIABLE, // $GPUARCH_INVENTORY
    FLEET_FROM_FOLDER,   // ./gpuarch.yaml
    FLEET_FROM_EXEC,     // the `gpuarch exec` that runs this command
    FLEET_FROM_USER,     // the user's default inventory
    FLEET_FROM_SITE,     // the site's default inventory
    FLEET_FROM_VISIBLE,  // this machine's GPUs alone
    FLEET_FROM_FALLBACK, // --fallback or $GPUARCH_FALLBACK
} FleetSource;

typedef struct {
    FleetSource source;
    const char *text;              // The same for people, as in "gpuarch.yaml, --gpu".
    Strings inventories;           // The files that were read, even if they list no GPU.
    Fleet stated;                  // What those files and --gpu name, before --select.
    bool has_visible;              // This machine's GPUs are in the fleet.
    const struct LocalGpus *local; // NULL unless this machine's GPUs were looked for.
} FleetOrigin;

typedef struct {
    Fleet fleet;
    Fleet unexpanded;         // The same with each range as one group.
    const char *processor;    // Of the hosts that the ranges are for, such as "amd64".
    bool processor_is_stated; // By --platform.
    FleetOrigin origin;
    Toolkit toolkit;
    Policy policy;
    Consumer consumer;  // What it does not accept, the planner does not choose.
    Strings selectable; // For advice: the groups that come from an inventory, and so suit --select.
} Request;

// Sets the fleet from the unexpanded one. `all` starts where `builder` does, and leaves out the
// GPUs that lack a required feature.
void request_expand_fleet(Request *request, const Toolkit *builder);
// The request with its ranges as they are for files of this processor and toolkit, which may be
// NULL and unknown. --platform and a stated toolkit outrank the files.
Request request_for_files(const Request *request, const char *processor, Version toolkit);
// Whether the toolkit, the consumer and the policy all allow the target.
bool request_allows(const Request *request, Target target);
// Whether the GPU can take what the consumer builds for this entry of its list.
bool request_fits(const Request *request, Target entry, Capability gpu);
// Finds the best allowed target of this kind for the GPU. Returns false when there is none.
bool request_choose(const Request *request, CodeKind kind, Capability gpu, Target *chosen);
