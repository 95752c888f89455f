#include "commands/check/lists/list_check.h"

#include "core/plan/advice.h"
#include "core/plan/plan.h"

#define LIST_SEPARATORS ";, "

static const char *why_unbuildable(Target target, const Request *request) {
    if (toolkit_builds(&request->toolkit, target))
        return NULL;
    const char *limit_of_clang = toolkit_limit_of_clang(&request->toolkit, target);
    if (limit_of_clang)
        return limit_of_clang;
    return text_format("%s rejects it: \"Unsupported gpu architecture 'compute_%s'\"",
                       toolkit_name(&request->toolkit), target_number(target));
}

static const char *why_origin_is_rejected(Target from, const Request *request) {
    const char *why = why_unbuildable(from, request);
    if (why)
        return why;
    const Feature *lacking =
        features_lacking(request->policy.required, from, request->toolkit.version);
    if (lacking)
        return text_format("it is compiled from %s, which lacks the required feature %s",
                           target_name(from), lacking->name);
    return NULL;
}

// Returns NULL where the toolkit builds the target, with the required features.
static const char *why_rejected(Target target, const ArchList *list, const Request *request) {
    const char *why = why_unbuildable(target, request);
    if (why)
        return why;
    const Feature *lacking =
        features_lacking(request->policy.required, target, request->toolkit.version);
    if (lacking)
        return text_format("it lacks the required feature %s", lacking->name);
    FOR_EACH (origin, list->origins)
        if (!why && target_compare(origin->target, target) == 0)
            why = why_origin_is_rejected(origin->from, request);
    if (why)
        return why;
    FOR_EACH (other, list->targets)
        if (target.variant == VARIANT_PLAIN && targets_clash(target, *other))
            return text_format("nvcc refuses it beside %s", target_name(*other));
    return NULL;
}

// NULL unless some group needs the target, and it is the toolkit that lacks it.
static const char *toolkit_for_rejected(Target target, const Request *request) {
    if (toolkit_builds(&request->toolkit, target) ||
        toolkit_limit_of_clang(&request->toolkit, target))
        return NULL;
    FOR_EACH (group, request->fleet)
        if (capability_compare(group->cc, target.cc) == 0)
            return advice_for_fleet(request);
    return NULL;
}

static Targets take_accepted(ListCheck *check, const Request *request, Diagnostics *diags) {
    Targets accepted = {0};
    FOR_EACH (target, check->list.targets) {
        const char *why = why_rejected(*target, &check->list, request);
        if (!why) {
            targets_add(&accepted, *target);
            continue;
        }
        bool cubin_was_reported = targets_contain(check->rejected, target_as(*target, CODE_CUBIN));
        if (!cubin_was_reported) {
            Diagnostic *error = diag_add(diags, "rejected-entry", "the build will fail on %s: %s",
                                         target_name(*target), why);
            error->fix = toolkit_for_rejected(*target, request);
        }
        targets_add(&check->rejected, *target);
    }
    return accepted;
}

// The highest plain PTX is for GPUs to come, and so is never unneeded. Nor is PTX that the
// consumer adds by itself, since no list can leave it out.
static Targets find_unneeded(Targets accepted, Outcomes outcomes, const Consumer *consumer) {
    Targets used = {0};
    Targets unneeded = {0};
    const Target *fallback = NULL;
    FOR_EACH (outcome, outcomes)
        if (outcome->judgement.obstacle != OBSTACLE_NO_CODE)
            targets_add(&used, outcome->judgement.code.target);
    FOR_EACH (target, accepted)
        if (target->kind == CODE_PTX && target->variant == VARIANT_PLAIN)
            fallback = target;
    FOR_EACH (target, accepted) {
        bool is_imposed = target->kind == CODE_PTX && consumer_decides_ptx(consumer);
        if (target != fallback && !is_imposed && !targets_contain(used, *target))
            targets_add(&unneeded, *target);
    }
    return unneeded;
}

// Where even the best list fails a group, the plan knows the fix.
static Outcomes judge_list_on_groups(Targets accepted, const Request *request, const Plan *plan) {
    Outcomes outcomes = {0};
    FOR_EACH (best, plan->outcomes) {
        Outcome outcome = plan_outcome(request, accepted, best->group);
        if (!outcome_runs(best))
            outcome.fix = best->fix;
        VEC_PUSH(outcomes, outcome);
    }
    return outcomes;
}

ListCheck list_check(ArchList list, const Request *request, const char *origin,
                     Diagnostics *diags) {
    ListCheck check = {.consumer = request->consumer, .list = list};
    Diagnostics own = {0};
    FOR_EACH (fault, list.faults)
        diag_add(&own, "rejected-entry", "%s", *fault);
    Targets accepted = take_accepted(&check, request, &own);

    Diagnostics planning = diag_like(diags);
    Plan plan = plan_make(request, &planning);
    if (diag_status(&planning) == STATUS_OK && plan.targets.count) {
        check.planned = plan.targets;
        check.corrected = consumer_write(&check.consumer, plan.listed);
        FOR_EACH (outcome, plan.outcomes)
            if (outcome->judgement.verdict == VERDICT_JIT)
                VEC_PUSH(check.left_to_jit, outcome->group->name);
    }

    check.outcomes = judge_list_on_groups(accepted, request, &plan);
    FOR_EACH (outcome, check.outcomes)
        outcome_diagnose(outcome, NULL, NULL, &own);
    check.unneeded = find_unneeded(accepted, check.outcomes, &check.consumer);
    if (check.unneeded.count)
        diag_add(&own, "unneeded", "no group needs %s", targets_text(check.unneeded));

    FOR_EACH (entry, own)
        entry->place = origin;
    diag_merge(diags, &own);
    outcomes_report_assumptions(check.outcomes, request->toolkit.version, diags);
    return check;
}

// The written list with the separator of the typed one, where its consumer reads that alike.
static const char *with_typed_separator(const ListCheck *check, const TypedList *typed,
                                        const Toolkit *toolkit) {
    const char *list = text_trim(typed->list);
    const char *separator = strpbrk(list, LIST_SEPARATORS);
    if (!separator || pasted_has_flags(list))
        return check->corrected;
    const char *respelled =
        strings_join(text_words(check->corrected, LIST_SEPARATORS), text_slice(separator, 1));
    ArchList written = consumer_read(&check->consumer, check->corrected, toolkit);
    ArchList again = consumer_read(&check->consumer, respelled, toolkit);
    bool is_alike = !again.faults.count &&
                    text_equal(targets_text(again.targets), targets_text(written.targets));
    return is_alike ? respelled : check->corrected;
}

const char *list_check_respell(const ListCheck *check, const TypedList *typed,
                               const Toolkit *toolkit) {
    if (!check->corrected)
        return NULL;
    const char *list = with_typed_separator(check, typed, toolkit);
    if (!typed->variable.name && !typed->unknown_name)
        return list;
    if (typed->variable.form != FORM_NIX && strpbrk(list, "; []"))
        list = text_shell_quoted(list);
    if (!typed->variable.name)
        return text_format("%s=%s", typed->unknown_name, list);
    Assignment assignment = assignment_make(&typed->variable, list);
    return assignment_text(&assignment);
}

const char *list_check_for_torch_cmake(const ListCheck *check, const Request *request) {
    Consumer torch = consumer_at_release(&CONSUMER_TORCH_CMAKE, request->policy.torch);
    Targets listed = check->list.targets;
    if (!listed.count)
        listed = check->planned;
    Targets taken = {0};
    FOR_EACH (target, listed) {
        if (target->variant != VARIANT_FAMILY || consumer_accepts(&torch, *target)) {
            targets_add(&taken, *target);
            continue;
        }
        FOR_EACH (group, request->fleet) {
            Target specific = {CODE_CUBIN, group->cc, VARIANT_SPECIFIC};
            if (compat_target_fits(*target, group->cc) &&
                toolkit_builds(&request->toolkit, specific))
                targets_add(&taken, specific);
        }
    }
    return consumer_write(&torch, taken);
}

const char *environment_value(Strings environment, const char *name) {
    const char *prefix = text_format("%s=", name);
    const char *value = "";
    FOR_EACH (entry, environment)
        value = text_or(text_after(*entry, prefix), value);
    return *value ? value : NULL;
}

static Request request_for_variable(const VariableSetting *setting, const Request *request) {
    const Consumer *consumer = setting->variable.consumer;
    Version release = policy_release(&request->policy, consumer->package);
    if (!version_known(release))
        release = setting->installed;
    Request own = *request;
    own.consumer = consumer_at_release(consumer, release);

    return own;
}

Outcomes variable_check(const VariableSetting *setting, const Request *request,
                        Diagnostics *diags) {
    Request own = request_for_variable(setting, request);
    ArchList list = consumer_read(&own.consumer, setting->value, &own.toolkit);
    if (!list.targets.count && !list.faults.count)
        return (Outcomes){0};
    if (setting->fleet_is_local && strstr(setting->value, "native"))
        return (Outcomes){0};

    const char *name = setting->variable.name;
    Diagnostics found = diag_like(diags);
    // A variable that only adds to a list need not serve every group by itself.
    found.grading.allows_uncovered |= setting->variable.is_additive;
    ListCheck check = list_check(list, &own, name, &found);
    // Where no entry is left, the reasons for that say it all.
    bool builds_nothing = check.rejected.count == list.targets.count;
    FOR_EACH (entry, found) {
        if (entry->severity == SEVERITY_NOTE ||
            (builds_nothing && text_equal(entry->code, "unserved")))
            continue;
        if (!entry->fix && check.corrected)
            entry->fix = text_format("export %s='%s'", name, check.corrected);
        VEC_PUSH(*diags, *entry);
    }
    return check.outcomes;
}
