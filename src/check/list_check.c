#include "check/list_check.h"

#include "plan/advice.h"
#include "plan/plan.h"

static const char *why_rejected(Target target, Targets all, const Request *request) {
    const Feature *lacking =
        features_lacking(request->policy.required, target, request->toolkit.version);
    if (!toolkit_builds(&request->toolkit, target))
        return text_format("%s rejects it: \"Unsupported gpu architecture 'compute_%s'\"",
                           toolkit_name(&request->toolkit), target_number(target));
    if (lacking)
        return text_format("it lacks the required feature %s", lacking->name);
    FOR_EACH (other, all)
        if (target.variant == VARIANT_PLAIN && targets_clash(target, *other))
            return text_format("nvcc refuses it beside %s", target_name(*other));
    return NULL;
}

static Targets take_accepted(ListCheck *check, const Request *request, Diagnostics *diags) {
    Targets accepted = {0};
    FOR_EACH (target, check->list.targets) {
        const char *why = why_rejected(*target, check->list.targets, request);
        if (why && !targets_contain(check->rejected, target_as(*target, CODE_CUBIN)))
            diag_error(diags, STATUS_UNSERVED, "rejected-entry", "the build will fail on %s: %s",
                       target_name(*target), why);
        targets_add(why ? &check->rejected : &accepted, *target);
    }
    return accepted;
}

// The highest plain PTX is for GPUs to come, and so is never unneeded.
static Targets find_unneeded(Targets accepted, Outcomes outcomes) {
    Targets used = {0}, unneeded = {0};
    const Target *fallback = NULL;
    FOR_EACH (outcome, outcomes)
        if (outcome->judgement.obstacle != OBSTACLE_NO_CODE)
            targets_add(&used, outcome->judgement.code.target);
    FOR_EACH (target, accepted)
        if (target->kind == CODE_PTX && target->variant == VARIANT_PLAIN)
            fallback = target;
    FOR_EACH (target, accepted)
        if (target != fallback && !targets_contain(used, *target))
            targets_add(&unneeded, *target);
    return unneeded;
}

ListCheck list_check(ArchList list, const Request *request, const char *origin,
                     Diagnostics *diags) {
    ListCheck check = {.list = list};
    Version toolkit = request->toolkit.version;
    Diagnostics own = {0}, planning = {0};
    FOR_EACH (fault, list.faults)
        diag_error(&own, STATUS_UNSERVED, "rejected-entry", "%s", *fault);
    Targets accepted = take_accepted(&check, request, &own);

    Plan plan = plan_make(request, &planning);
    if (diag_status(&planning) == STATUS_OK)
        check.corrected = plan.targets;
    for (size_t i = 0; i < request->fleet.count; i++) {
        Outcome outcome = outcome_of_targets(accepted, toolkit, &request->fleet.items[i]);
        if (!outcome_runs(&plan.outcomes.items[i]))
            outcome.fix = plan.outcomes.items[i].fix;
        outcome_report(&outcome, NULL, request->policy.allow_uncovered, &own);
        VEC_PUSH(check.outcomes, outcome);
    }
    check.unneeded = find_unneeded(accepted, check.outcomes);
    if (check.unneeded.count)
        diag_note(&own, "unneeded", "no group needs %s", targets_text(check.unneeded));
    FOR_EACH (entry, own)
        entry->place = origin;
    diag_merge(diags, &own, SEVERITY_ERROR);
    outcomes_report_assumptions(check.outcomes, toolkit, diags);
    return check;
}
