// The steps that the commands share: read the fleet and the policy, find the toolkit, plan, verify.
// Each does nothing once an earlier one has met bad input.
#pragma once

#include "cli/options.h"
#include "commands/exec/command_line.h"
#include "core/probe/gpus/gpus.h"
#include "core/probe/toolkit/nvcc_find.h"
#include "core/probe/torch_install.h"
#include "core/report/formats.h"

typedef struct {
    const Options *options;
    Diagnostics diags;
    Request request;
    Fleet stated;             // before --select
    const char *fleet_origin; // for people
    bool uses_local;          // the visible GPUs are in the fleet
    LocalGpus gpus;
    Version overruled_cuda; // the inventory's `cuda:`, where --nvcc has taken its place
} Session;

typedef enum { TOOLKIT_NEEDED, TOOLKIT_OPTIONAL } ToolkitNeed;
// Whether the list is for PyTorch, or its variable is only set beside the others.
typedef enum { TORCH_ON_THE_SIDE, TORCH_READS_THE_LIST } TorchRole;

// Whether there has been no bad input, and the machine lacks nothing.
bool session_is_sound(const Session *session);
bool session_met_bad_input(const Session *session);
// Reads the inventories, --gpu and the policy.
void session_read(Session *session);
// The programs that the command of `exec` runs; none for the other commands.
Steps session_steps(const Options *options);
// An optional toolkit that is not there becomes toolkit_any().
void session_find_toolkit(Session *session, NvccSearch search, ToolkitNeed need);
// Adds the visible GPUs, where they are wanted or nothing else is stated.
void session_complete_fleet(Session *session);
// Adds `gpus`, once they have been found, to the fleet.
void session_add_local(Session *session);
// Compares `gpus` with the plan and the inventory.
void session_reconcile(Session *session, const Plan *plan);
// The release that is stated, or else installed; unknown when there is neither.
Version session_find_torch(Session *session, TorchRole role);
// All of the steps, for output in this format.
Report session_plan(Session *session, const Format *format);
