// A verdict for one group, in words.
#pragma once

#include "base/diag.h"
#include "core/model/compat.h"

typedef struct {
    const Group *group;
    Judgement judgement;
    const char *why;
    const char *cuda_error; // what the user would see; NULL when the code runs
    const char *fix;        // optional
    bool is_past_toolkit;   // a member of a range that is newer than the toolkit of the code
} Outcome;

typedef VEC(Outcome) Outcomes;

// `held` is the code that was judged, and `toolkit` the release that built it, where known.
Outcome outcome_describe(Judgement judgement, Targets held, Version toolkit, const Group *group);
Outcome outcome_of_targets(Targets targets, Version toolkit, const Group *group);
bool outcome_runs(const Outcome *outcome);
// The target that serves the group, or NULL.
const char *outcome_served_by(const Outcome *outcome);

// The code of the finding for `jit` or a worse verdict.
const char *verdict_finding_code(Verdict verdict);
// Reports a group that gets no ready cubin. `subject` is the file that was judged, and `about` says
// whose code that is, as in data/findings.tsv. Both may be NULL.
void outcome_diagnose(const Outcome *outcome, const char *subject, const char *about,
                      Diagnostics *diags);
// Warns where the stated driver is from before the GPU.
void report_driver_older_than_gpu(const Group *group, Diagnostics *diags);
// Says what the verdicts take for granted about drivers.
void outcomes_report_assumptions(Outcomes outcomes, Version toolkit, Diagnostics *diags);
