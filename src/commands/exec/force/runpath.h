// The former names, until their callers have moved.
#pragma once

#include "commands/exec/evidence/built.h"
#include "commands/exec/force/calls.h"
#include "commands/exec/force/shipped.h"

typedef struct {
    bool was_reached;
    Strings lines;
    bool reached_lower;
} CallSummary;

static inline CallSummary call_log_finish(const char *log) {
    ForcedCalls calls = calls_finish_log(log);
    return (CallSummary){calls.was_reached, calls.summary, calls.additions.lower.count > 0};
}

static inline void force_explain_failure(const CallSummary *calls, Diagnostics *diags) {
    if (calls->reached_lower)
        diag_add(diags, "forced-lower", "--force added an older target; --force=narrow adds none");
}

static inline void runpath_unmask(const Built *built, const Shim *shim, Diagnostics *diags) {
    shipped_files_unmask((const Force *)shim, &(ForcedBuild){.files = built->written}, diags);
}
