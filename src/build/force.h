// `exec --force`: the half that prepares the build. The other half, as_nvcc.c, runs inside it.
#pragma once

#include "build/call_log.h"
#include "build/shim_folder.h"
#include "plan/plan.h"

// Names the stand-in of the run in progress.
#define FORCE_FOLDER_VARIABLE "GPUARCH_FORCE_FOLDER"

typedef struct {
    Shim shim;
    const char *log;
} Force;

// Creates the stand-in and its log, and points the environment at them.
Force force_start(const Toolkit *toolkit, const Plan *plan, ForceRule rule, Diagnostics *diags);
void force_report_not_reached(const Toolkit *toolkit, Diagnostics *diags);
// For a build that failed: says so if --force may be the cause.
void force_explain_failure(const CallSummary *summary, Diagnostics *diags);
