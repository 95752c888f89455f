// `exec --force`: the half that prepares the build. The other half, as_nvcc.c, runs inside it.
#pragma once

#include "core/plan/plan.h"
#include "read/compiles/rewrite.h"
#include "read/compiles/shim_folder.h"

// The log in which each call of the stand-in nvcc says what was done to it.

typedef struct {
    bool was_reached;   // if only by a compiler probe
    bool reached_lower; // some compile was given an older architecture than it named
    Strings lines;      // for people: the totals, and then each kind of call
} CallSummary;

// Adds a line, if the call runs under `exec --force`.
void call_log_add(const NvccCall *call, const Rewrite *rewrite);
// The same for a compiler probe, which the summary does not count.
void call_log_add_probe(void);
// Reads the log and removes it.
CallSummary call_log_finish(const char *path);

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
