#include "plan/plan.h"

#include "plan/advice.h"

typedef VEC(Capability) Capabilities;

static int compare_capabilities(const void *a, const void *b) {
    return capability_compare(*(const Capability *)a, *(const Capability *)b);
}

static bool has_fit(Targets targets, Capability gpu) {
    FOR_EACH (target, targets)
        if (compat_target_fits(*target, gpu))
            return true;
    return false;
}

// Going upward makes --minimal minimal: the cubin of a family's lowest GPU serves all the others.
static Capabilities ascending_capabilities(Fleet fleet) {
    Capabilities all = {0};
    FOR_EACH (group, fleet)
        VEC_PUSH(all, group->cc);
    VEC_SORT(all, compare_capabilities);
    return all;
}

static Targets choose_cubins(const Request *request, Capabilities gpus) {
    Targets targets = {0};
    // The cubin that must come with a chosen PTX may make another one needless.
    Target companion = target_as(request->policy.ptx_target, CODE_CUBIN);
    if (request->policy.ptx == PTX_CHOSEN && request->consumer.lacks_lone_ptx &&
        request_allows(request, companion))
        targets_add(&targets, companion);
    Target cubin;
    FOR_EACH (gpu, gpus)
        if (!(request->policy.minimal && has_fit(targets, *gpu)) &&
            request_choose(request, CODE_CUBIN, *gpu, &cubin))
            targets_add(&targets, cubin);
    return targets;
}

// The cubin comes along even where it serves nobody, so that every consumer gets the same list.
static void add_ptx_for_gpus_without_cubins(const Request *request, Capabilities gpus,
                                            Targets *targets) {
    Target ptx;
    FOR_EACH (gpu, gpus) {
        if (!has_fit(*targets, *gpu) && request_choose(request, CODE_PTX, *gpu, &ptx)) {
            targets_add(targets, ptx);
            targets_add(targets, target_as(ptx, CODE_CUBIN));
        }
    }
}

static void add_highest_ptx(Targets *targets, Diagnostics *diags) {
    const Target *highest = NULL;
    FOR_EACH (target, *targets)
        if (target->variant == VARIANT_PLAIN)
            highest = target;
    if (highest)
        targets_add(targets, target_as(*highest, CODE_PTX));
    else if (targets->count)
        diag_note(diags, "no-fallback-ptx",
                  "no PTX for future GPUs: every target is an a or f target, whose PTX does not "
                  "outlive its family");
}

static const char *why_ptx_is_refused(const Request *request, Targets targets) {
    Target ptx = request->policy.ptx_target;
    const Feature *lacking =
        features_lacking(request->policy.required, ptx, request->toolkit.version);
    if (!toolkit_builds(&request->toolkit, ptx))
        return text_format("%s cannot build it", toolkit_name(&request->toolkit));
    if (lacking)
        return text_format("it lacks the required feature %s", lacking->name);
    if (!consumer_accepts(&request->consumer, ptx))
        return text_format("%s does not accept it", request->consumer.name);
    FOR_EACH (target, targets)
        if (request->consumer.lacks_lone_ptx && targets_clash(*target, target_as(ptx, CODE_CUBIN)))
            return text_format("%s would add a cubin that clashes with %s", request->consumer.name,
                               target_name(*target));
    return NULL;
}

static void add_chosen_ptx(const Request *request, Targets *targets, Diagnostics *diags) {
    Target ptx = request->policy.ptx_target;
    const char *refusal = why_ptx_is_refused(request, *targets);
    if (refusal) {
        diag_bad_input(diags, NULL,
                       text_format("--ptx asks for %s, but %s", target_name(ptx), refusal),
                       "choose another capability, or use --ptx highest");
        return;
    }
    targets_add(targets, ptx);
    if (request->consumer.lacks_lone_ptx)
        targets_add(targets, target_as(ptx, CODE_CUBIN));
}

static Outcome judge(const Request *request, Targets targets, const Group *group) {
    Outcome outcome = outcome_of_targets(targets, request->toolkit.version, group);
    if (outcome.judgement.obstacle == OBSTACLE_NO_CODE)
        advice_for_no_code(request, group, &outcome.why, &outcome.fix);
    else if (outcome.judgement.verdict == VERDICT_JIT ||
             outcome.judgement.verdict == VERDICT_COMPATIBLE)
        outcome.fix = advice_for_own_cubin(request, group);
    return outcome;
}

static bool lacks_hardware(const Request *request, const Group *group) {
    FOR_EACH (feature, request->policy.required)
        if (!feature_in_hardware(feature, group->cc))
            return true;
    return false;
}

static void report(const Request *request, Plan *plan, Diagnostics *diags) {
    const char *toolkits = NULL;
    FOR_EACH (outcome, plan->outcomes) {
        const Group *group = outcome->group;
        if (!outcome_runs(outcome) && !lacks_hardware(request, group) &&
            outcome->judgement.obstacle != OBSTACLE_DRIVER_DROPPED_GPU) {
            toolkits = toolkits ? toolkits : advice_for_fleet(request);
            outcome->fix =
                outcome->fix ? text_format("%s. Toolkits: %s", outcome->fix, toolkits) : toolkits;
        }
        outcome_report(outcome, NULL, request->policy.allow_uncovered, diags);
        if (outcome->judgement.verdict == VERDICT_COMPATIBLE && outcome->fix)
            diag_note(diags, "compatible", "%s runs %s, not a cubin of its own; %s",
                      group_describe(group), outcome_served_by(outcome), outcome->fix);
    }
    outcomes_report_assumptions(plan->outcomes, request->toolkit.version, diags);
    if (!plan->targets.count && request->policy.allow_uncovered)
        diag_error(diags, STATUS_UNSERVED, "nothing-to-build",
                   "no group can be served, so there are no flags to give");
}

Plan plan_make(const Request *request, Diagnostics *diags) {
    Capabilities gpus = ascending_capabilities(request->fleet);
    Plan plan = {.targets = choose_cubins(request, gpus)};
    if (request->policy.ptx == PTX_CHOSEN)
        add_chosen_ptx(request, &plan.targets, diags);
    if (request->policy.ptx == PTX_HIGHEST) {
        add_ptx_for_gpus_without_cubins(request, gpus, &plan.targets);
        add_highest_ptx(&plan.targets, diags);
    }
    FOR_EACH (group, request->fleet)
        VEC_PUSH(plan.outcomes, judge(request, plan.targets, group));
    report(request, &plan, diags);
    return plan;
}

Targets plan_for_other_consumer(const Request *request, const Plan *plan, Consumer consumer,
                                Diagnostics *diags) {
    Request narrowed = *request;
    narrowed.consumer = consumer;
    Diagnostics own = {0};
    Plan other = plan_make(&narrowed, &own);
    bool usable = diag_status(&own) != STATUS_INPUT;
    for (size_t i = 0; i < other.outcomes.count; i++) {
        const Outcome *ours = &plan->outcomes.items[i], *theirs = &other.outcomes.items[i];
        if (theirs->judgement.verdict < VERDICT_JIT ||
            theirs->judgement.verdict <= ours->judgement.verdict)
            continue;
        usable &= outcome_runs(theirs);
        diag_warning(diags, "consumer-limit", "%s %s %s", consumer.name,
                     outcome_runs(theirs) ? "builds will have only PTX for"
                                          : "will reject its list, since it cannot build for",
                     group_describe(ours->group))
            ->fix = theirs->fix;
    }
    return usable ? other.targets : plan->targets;
}

const char *plan_verified_name(const Plan *plan, Target target) {
    if (targets_contain(plan->ran, target))
        return "ran";
    return targets_contain(plan->compiled, target) ? "compiled" : "no";
}
