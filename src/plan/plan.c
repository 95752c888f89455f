#include "plan/plan.h"

#include "plan/advice.h"
#include "plan/selection.h"

static Outcome judge(const Request *request, Targets targets, const Group *group) {
    Outcome outcome = outcome_of_targets(targets, request->toolkit.version, group);
    Verdict verdict = outcome.judgement.verdict;
    if (outcome.judgement.obstacle == OBSTACLE_NO_CODE) {
        Advice advice = advice_for_no_code(request, group);
        outcome.why = advice.why;
        outcome.fix = text_or(advice.fix, outcome.fix);
    } else if (verdict == VERDICT_JIT || verdict == VERDICT_COMPATIBLE) {
        outcome.fix = advice_for_own_cubin(request, group);
    }
    return outcome;
}

static bool another_toolkit_may_help(const Request *request, const Outcome *outcome) {
    if (outcome_runs(outcome) || outcome->judgement.obstacle == OBSTACLE_DRIVER_DROPPED_GPU)
        return false;
    FOR_EACH (feature, request->policy.required)
        if (!feature_in_hardware(feature, outcome->group->cc))
            return false;
    return true;
}

static void advise_on_toolkits(const Request *request, Outcomes outcomes) {
    const char *toolkits = NULL;
    FOR_EACH (outcome, outcomes) {
        if (!another_toolkit_may_help(request, outcome))
            continue;
        if (!toolkits)
            toolkits = advice_for_fleet(request);
        if (outcome->fix)
            outcome->fix = text_format("%s. Toolkits: %s", outcome->fix, toolkits);
        else
            outcome->fix = toolkits;
    }
}

Severity plan_failure_severity(const Policy *policy) {
    if (policy->allow_uncovered)
        return SEVERITY_WARNING;
    return SEVERITY_ERROR;
}

static void report(const Request *request, const Plan *plan, Diagnostics *diags) {
    FOR_EACH (outcome, plan->outcomes) {
        outcome_diagnose(outcome, NULL, plan_failure_severity(&request->policy), diags);
        if (outcome->judgement.verdict == VERDICT_COMPATIBLE && outcome->fix)
            diag_note(diags, "compatible", "%s runs %s, not a cubin of its own; %s",
                      group_describe(outcome->group), outcome_served_by(outcome), outcome->fix);
    }
    outcomes_report_assumptions(plan->outcomes, request->toolkit.version, diags);
    if (!plan->targets.count && request->policy.allow_uncovered)
        diag_error(diags, STATUS_UNSERVED, "nothing-to-build",
                   "no group can be served, so there are no flags to give");
}

Plan plan_make(const Request *request, Diagnostics *diags) {
    Plan plan = {.targets = selection_make(request, diags)};
    FOR_EACH (group, request->fleet)
        VEC_PUSH(plan.outcomes, judge(request, plan.targets, group));
    advise_on_toolkits(request, plan.outcomes);
    report(request, &plan, diags);
    return plan;
}

// A cubin of the same family in place of a GPU's own is not worth a warning.
static bool is_served_worse(const Outcome *theirs, const Outcome *ours) {
    Verdict verdict = theirs->judgement.verdict;
    return verdict >= VERDICT_JIT && verdict > ours->judgement.verdict;
}

Targets plan_for_other_consumer(const Request *request, const Plan *plan, Consumer consumer,
                                Diagnostics *diags) {
    Request narrowed = *request;
    narrowed.consumer = consumer;
    Diagnostics own = {0};
    Plan other = plan_make(&narrowed, &own);
    bool is_usable = diag_status(&own) != STATUS_INPUT;
    for (size_t i = 0; i < other.outcomes.count; i++) {
        const Outcome *theirs = &other.outcomes.items[i];
        if (!is_served_worse(theirs, &plan->outcomes.items[i]))
            continue;
        const char *loss = "builds will have only PTX for";
        if (!outcome_runs(theirs)) {
            loss = "will reject its list, since it cannot build for";
            is_usable = false;
        }
        diag_warning(diags, "consumer-limit", "%s %s %s", consumer.name, loss,
                     group_describe(theirs->group))
            ->fix = theirs->fix;
    }
    if (is_usable)
        return other.targets;
    return plan->targets;
}

const char *plan_verified_name(const Plan *plan, Target target) {
    if (targets_contain(plan->ran, target))
        return "ran";
    if (targets_contain(plan->compiled, target))
        return "compiled";
    return "no";
}
