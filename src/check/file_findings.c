#include "check/file_findings.h"

#include "consumer/consumer.h"
#include "plan/advice.h"
#include "plan/plan.h"

typedef struct {
    const Request *request;
    const char *rebuild; // worked out when it is first needed
    Diagnostics *diags;
} Reporter;

// With the installed toolkit where that serves the fleet; else with the toolkits that would.
static const char *rebuild_advice(const Request *request) {
    Request trial = *request;
    trial.policy.allow_uncovered = false;
    Diagnostics diags = {0};
    Plan plan = plan_make(&trial, &diags);
    if (diag_status(&diags) == STATUS_OK && version_known(trial.toolkit.version))
        return text_format("rebuild with %s", consumer_write(&CONSUMER_NVCC, plan.targets));

    trial.toolkit = toolkit_any();
    plan = plan_make(&trial, &diags);
    const char *flags = "other flags";
    if (plan.targets.count)
        flags = consumer_write(&CONSUMER_NVCC, plan.targets);
    return text_format("rebuild with %s; %s", flags, advice_for_fleet(&trial));
}

static void add_advice(Reporter *reporter, Outcome *outcome) {
    // No build helps a GPU that its driver has dropped.
    if (outcome->judgement.obstacle == OBSTACLE_DRIVER_DROPPED_GPU)
        return;
    if (!reporter->rebuild)
        reporter->rebuild = rebuild_advice(reporter->request);
    if (outcome->fix)
        outcome->fix = text_format("%s. Or %s", outcome->fix, reporter->rebuild);
    else
        outcome->fix = reporter->rebuild;
}

static Severity severity_of_failure(const Policy *policy, Verdict verdict) {
    if (policy->allow_uncovered || (verdict == VERDICT_PARTIAL && policy->allow_partial))
        return SEVERITY_WARNING;
    return SEVERITY_ERROR;
}

static void add_held_targets(Diagnostic *entry, const Outcome *outcome, Targets held) {
    const char *names = targets_text(held);
    if (strstr(outcome->why, names))
        return;
    const char *rest = "";
    if (entry->detail)
        rest = entry->detail;
    entry->detail = text_format("it holds: %s\n%s", names, rest);
}

static void report_file(Reporter *reporter, FileCheck *check) {
    const char *path = check->file->path;
    FOR_EACH (outcome, check->outcomes) {
        Verdict verdict = outcome->judgement.verdict;
        if (verdict < VERDICT_JIT)
            continue;
        add_advice(reporter, outcome);
        outcome_diagnose(outcome, path, severity_of_failure(&reporter->request->policy, verdict),
                         reporter->diags);
        add_held_targets(VEC_LAST(*reporter->diags), outcome, check->targets);
    }
    if (check->assumption)
        diag_note(reporter->diags, "picks-at-run-time", "%s", check->assumption)->place = path;
}

// Of the files that run on a group, the one whose PTX asks the most of the driver; or NULL.
static const Outcome *neediest_outcome(FileChecks checks, size_t group) {
    const Outcome *neediest = NULL;
    FOR_EACH (check, checks) {
        const Outcome *outcome = &check->outcomes.items[group];
        if (!outcome_runs(outcome))
            continue;
        if (!neediest ||
            version_compare(outcome->judgement.code.ptx, neediest->judgement.code.ptx) > 0)
            neediest = outcome;
    }
    return neediest;
}

static Version newest_toolkit(FileChecks checks) {
    Version newest = {0};
    FOR_EACH (check, checks)
        newest = version_newer(newest, check->file->toolkit);
    return newest;
}

// One note stands for all of the files.
static void report_assumed_drivers(FileChecks checks, Fleet fleet, Diagnostics *diags) {
    Outcomes neediest = {0};
    for (size_t group = 0; group < fleet.count; group++) {
        const Outcome *outcome = neediest_outcome(checks, group);
        if (outcome)
            VEC_PUSH(neediest, *outcome);
    }
    outcomes_report_assumptions(neediest, newest_toolkit(checks), diags);
}

static void report_lacking_zstd(FileChecks checks, Diagnostics *diags) {
    FOR_EACH (check, checks) {
        if (check->file->lacked_zstd) {
            diag_note(diags, "no-zstd",
                      "without libzstd.so.1, compressed link stubs were counted as kernels")
                ->fix = "install it if a file is reported as partial";
            return;
        }
    }
}

void file_findings_report(FileChecks checks, const Request *request, Diagnostics *diags) {
    Reporter reporter = {.request = request, .diags = diags};
    FOR_EACH (check, checks)
        report_file(&reporter, check);
    report_assumed_drivers(checks, request->fleet, diags);
    report_lacking_zstd(checks, diags);
}
