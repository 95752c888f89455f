#include "core/plan/plan.h"

#include "core/plan/advice.h"
#include "core/plan/selection.h"

Outcome plan_outcome(const Request *request, Targets built, const Group *group) {
    Version toolkit = request->toolkit.version;
    if (request->consumer.ptx == PTX_RULE_SPLIT) {
        Outcome of_cubins = outcome_of_targets(targets_of_kind(built, CODE_CUBIN), toolkit, group);
        if (!outcome_runs(&of_cubins))
            return of_cubins;
        built = targets_of_kind(built, CODE_PTX);
    }
    Outcome outcome = outcome_of_targets(built, toolkit, group);
    if (consumer_needs_ptx(&request->consumer) &&
        outcome.judgement.obstacle == OBSTACLE_PTX_TOO_NEW)
        outcome.fix = text_format(
            "%s needs its PTX: install %s, or build with CUDA %s or older", request->consumer.name,
            release_driver_to_read(outcome.judgement.code.ptx), version_text(group_level(group)));
    return outcome;
}

static Outcome judge_planned_group(const Request *request, Targets targets, const Group *group) {
    Outcome outcome = plan_outcome(request, targets, group);
    Verdict verdict = outcome.judgement.verdict;
    if (single_crowds_out(request, &outcome)) {
        outcome.why = text_format("%s builds for one architecture, and %s is not for this GPU",
                                  request->consumer.name, target_name(targets.items[0]));
        outcome.fix = NULL;
    } else if (outcome.judgement.obstacle == OBSTACLE_NO_CODE) {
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
    if (consumer_needs_ptx(&request->consumer) &&
        outcome->judgement.obstacle == OBSTACLE_PTX_TOO_NEW)
        return false;
    if (single_crowds_out(request, outcome) || advice_blames_project(request, outcome->group))
        return false;
    if (advice_limit_of_clang(request, outcome->group))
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

// A lower cubin or PTX may serve such a floor, but then the build is not the one that was asked
// for.
static bool is_unbuilt_floor(const Request *request, const Outcome *outcome) {
    if (!group_is_stated_floor(outcome->group) || !outcome_runs(outcome))
        return false;
    FOR_EACH (target, request->toolkit.targets)
        if (capability_same_chip(target->cc, outcome->group->cc))
            return false;
    return true;
}

static void note_members_past_toolkit(const Request *request, const Plan *plan,
                                      Diagnostics *diags) {
    Strings clauses = {0};
    FOR_EACH (target, plan->targets) {
        Strings served = {0};
        FOR_EACH (outcome, plan->outcomes)
            if (outcome->is_past_toolkit && outcome->judgement.verdict != VERDICT_NATIVE &&
                text_equal(outcome_served_by(outcome), target_name(*target)))
                strings_add_unique(&served, capability_text(outcome->group->cc));
        if (served.count)
            VEC_PUSH(clauses, text_format("%s for %s", target_name(*target),
                                          strings_sentence(served, "and", served.count)));
    }
    if (clauses.count)
        diag_add(diags, "past-toolkit", "GPUs that are newer than %s get the nearest code: %s",
                 toolkit_name(&request->toolkit), strings_join(clauses, "; "));
}

static bool members_fail_alike(const Outcome *a, const Outcome *b) {
    return a->group->range && a->group->range == b->group->range && !outcome_runs(a) &&
           !outcome_runs(b) && a->judgement.obstacle == b->judgement.obstacle &&
           text_equal(a->fix, b->fix) &&
           (a->judgement.obstacle != OBSTACLE_NO_CODE || text_equal(a->why, b->why));
}

// The members of a range that fail alike share the first one's finding.
static void diagnose_with_its_likes(const Outcome *outcome, Outcomes all, Diagnostics *diags) {
    Strings others = {0};
    FOR_EACH (other, all) {
        if (other == outcome || !members_fail_alike(other, outcome))
            continue;
        if (other < outcome)
            return;
        VEC_PUSH(others, capability_text(other->group->cc));
    }
    outcome_diagnose(outcome, NULL, NULL, diags);
    if (!others.count)
        return;
    Diagnostic *entry = VEC_LAST(*diags);
    entry->detail =
        text_format("likewise on: %s%s%s", strings_sentence(others, "and", others.count),
                    entry->detail ? "\n" : "", text_or(entry->detail, ""));
}

static void report_outcomes(const Request *request, const Plan *plan, Diagnostics *diags) {
    FOR_EACH (outcome, plan->outcomes) {
        if (outcome->is_past_toolkit && outcome_runs(outcome))
            continue;
        if (is_unbuilt_floor(request, outcome)) {
            diag_add(diags, "floor-unbuilt", "%s starts at %s, which %s cannot build",
                     outcome->group->range->text, capability_text(outcome->group->cc),
                     toolkit_name(&request->toolkit))
                ->fix = advice_for_own_cubin(request, outcome->group);
            continue;
        }
        diagnose_with_its_likes(outcome, plan->outcomes, diags);
        if (outcome->judgement.verdict == VERDICT_COMPATIBLE && outcome->fix)
            diag_add(diags, "compatible", "%s runs %s, not a cubin of its own; %s",
                     group_describe(outcome->group), outcome_served_by(outcome), outcome->fix);
    }
    note_members_past_toolkit(request, plan, diags);
    outcomes_report_assumptions(plan->outcomes, request->toolkit.version, diags);
    if (!plan->targets.count && request->policy.allow_uncovered)
        diag_add(diags, "nothing-to-build",
                 "no group can be served, so there are no flags to give");
}

// Why a target stayed plainer than --variant asks, where its capability has that variant at all.
static const char *why_variant_is_lacking(const Request *request, Target planned) {
    const Architecture *architecture = architecture_of(planned.cc);
    Target wanted = {CODE_CUBIN, planned.cc, request->policy.variant};
    Version first = architecture->first_specific;
    if (wanted.variant == VARIANT_FAMILY)
        first = architecture->first_family;
    if (planned.variant == wanted.variant || !version_known(first))
        return NULL;
    const char *limit_of_clang = toolkit_limit_of_clang(&request->toolkit, wanted);
    if (limit_of_clang)
        return limit_of_clang;
    if (!toolkit_builds(&request->toolkit, wanted))
        return text_format("%s cannot build %s; CUDA %s is the first that does",
                           toolkit_name(&request->toolkit), target_name(wanted),
                           version_text(first));
    if (!consumer_accepts(&request->consumer, wanted))
        return text_format("%s does not take %s", request->consumer.name, target_name(wanted));
    return NULL;
}

static void report_variant(const Request *request, const Plan *plan, Diagnostics *diags) {
    const Policy *policy = &request->policy;
    if (!policy->variant_chosen || policy->variant == VARIANT_PLAIN || !plan->targets.count)
        return;
    bool is_accounted_for = false;
    FOR_EACH (target, plan->targets) {
        if (target->kind != CODE_CUBIN)
            continue;
        const char *why = why_variant_is_lacking(request, *target);
        if (why)
            diag_add(diags, "variant-unmet", "planned %s despite --variant: %s",
                     target_name(*target), why);
        if (why || target->variant == policy->variant)
            is_accounted_for = true;
    }
    if (!is_accounted_for)
        diag_add(diags, "option-unused",
                 "--variant changes nothing: the plan's capabilities have no such variant");
}

static void report_lost_ptx(const Request *request, Diagnostics *diags) {
    if (request->policy.ptx == PTX_NONE ||
        !consumer_loses_ptx(&request->consumer, &request->toolkit))
        return;
    diag_add(diags, "no-fallback-ptx",
             "no PTX for future GPUs: clang %d builds it only when asked, and CMake does not ask",
             request->toolkit.clang_version.major);
}

Plan plan_make(const Request *request, Diagnostics *diags) {
    Plan plan = {.listed = selection_make(request, diags)};
    plan.targets = consumer_builds(&request->consumer, &request->toolkit, plan.listed);
    FOR_EACH (group, request->fleet)
        VEC_PUSH(plan.outcomes, judge_planned_group(request, plan.targets, group));
    advise_on_toolkits(request, plan.outcomes);
    report_outcomes(request, &plan, diags);
    single_report_builds(request, plan.outcomes, diags);
    report_variant(request, &plan, diags);
    report_lost_ptx(request, diags);
    return plan;
}

// A cubin of the same family in place of a GPU's own is not worth a warning.
static bool is_served_worse(const Outcome *theirs, const Outcome *ours) {
    Verdict verdict = theirs->judgement.verdict;
    return verdict >= VERDICT_JIT && verdict > ours->judgement.verdict;
}

// A consumer that refuses the PTX which --ptx names gets the highest PTX that it does take.
static Plan plan_with_acceptable_ptx(Request *request, Diagnostics *diags) {
    Diagnostics own = {0};
    Plan plan = plan_make(request, &own);
    if (diag_status(&own) != STATUS_INPUT)
        return plan;
    Targets chosen = request->policy.ptx_targets;
    request->policy.ptx_targets = (Targets){0};
    request->policy.ptx = PTX_HIGHEST;
    plan = plan_make(request, &own);
    Diagnostic *warning =
        diag_add(diags, "consumer-limit", "%s cannot take the %s of --ptx, so its list is %s",
                 request->consumer.name, targets_text(chosen),
                 consumer_write(&request->consumer, plan.listed));
    FOR_EACH (ptx, chosen)
        if (!consumer_accepts(&request->consumer, *ptx))
            warning->fix = consumer_remedy(&request->consumer, *ptx);
    return plan;
}

Targets plan_for_other_consumer(const Request *request, const Plan *plan, Consumer consumer,
                                Diagnostics *diags) {
    Request narrowed = *request;
    narrowed.consumer = consumer;
    Plan other = plan_with_acceptable_ptx(&narrowed, diags);
    bool is_usable = other.listed.count > 0;
    for (size_t i = 0; i < other.outcomes.count; i++) {
        const Outcome *theirs = &other.outcomes.items[i];
        if ((theirs->is_past_toolkit && outcome_runs(theirs)) ||
            !is_served_worse(theirs, &plan->outcomes.items[i]))
            continue;
        const char *loss = "builds will have only PTX for";
        if (!outcome_runs(theirs)) {
            loss = "will reject its list, since it cannot build for";
            is_usable = false;
        }
        diag_add(diags, "consumer-limit", "%s %s %s", consumer.name, loss,
                 group_describe(theirs->group))
            ->fix = theirs->fix;
    }
    if (is_usable)
        return other.listed;
    return plan->targets;
}
