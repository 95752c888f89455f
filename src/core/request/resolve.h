// From the command line's options to a request: the fleet, the policy, the toolkit and the
// consumer.
#pragma once

#include "core/plan/plan.h"
#include "core/probe/gpus/gpus.h"
#include "core/probe/toolkit/nvcc_find.h"
#include "core/request/options.h"

// What a command needs of the fleet.
typedef enum {
    NEED_ANY_FLEET,    // The named GPUs, or else the visible ones, or else the fallback.
    NEED_STATED_FLEET, // The visible GPUs count only under --local.
    NEED_NO_FLEET,   // It may be empty. This machine is always looked at, and its faults only warn.
    NEED_NO_MACHINE, // It may be empty. This machine is looked at only under --local or --nvcc.
} FleetNeed;

// What is known about a build that is about to run on this machine.
typedef struct {
    bool runs_here;
    bool configures_cmake;
    bool is_without_python; // Every step is CMake, make or ninja, so PyTorch hardly concerns it.
    NvccLocation compiler;  // The one that it takes whatever the environment offers; optional.
    const char *clang_root; // The toolkit that it gives to clang; optional.
    const char *python;     // An interpreter or an environment that it names; optional.
} BuildHints;

// What a command knows beyond its options. A zeroed one suits a command that only judges.
typedef struct {
    const Consumer *reader; // Who reads the list, and so decides where nvcc is sought; optional.
    bool needs_toolkit;     // Otherwise a missing toolkit becomes toolkit_any().
    FleetNeed fleet;
    BuildHints build;
} RequestHints;

// Reports every mistake that it finds, and makes `diags` grade by the request's policy. The request
// is whole only if can_go_on(diags) afterwards.
Request request_resolve(const Options *options, const RequestHints *hints, Diagnostics *diags);
// Compares this machine's GPUs with the plan, and with what the inventory says of this host.
void request_reconcile(const Request *request, const Plan *plan, const LocalGpus *gpus,
                       Diagnostics *diags);
