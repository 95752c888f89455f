#include "core/plan/selection.h"

#include "base/arena.h"

// How many groups an entry leaves in each of the states short of `native`.
typedef struct {
    size_t unserved;
    size_t jit;
    size_t compatible;
} Shortfall;

static Shortfall shortfall_of(const Request *request, Target entry) {
    const Consumer *consumer = &request->consumer;
    Targets built = consumer_builds(consumer, &request->toolkit, (Targets){&entry, 1, 1});
    if (consumer->ptx == PTX_RULE_SPLIT)
        built = targets_of_kind(built, CODE_CUBIN);
    Shortfall shortfall = {0};
    FOR_EACH (group, request->fleet) {
        // The driver is left out here. A driver that is too old fails every entry alike, and is
        // reported later.
        Group gpu_alone = {.cc = group->cc};
        Verdict verdict = compat_judge_targets(built, request->toolkit.version, &gpu_alone).verdict;
        if (verdict == VERDICT_FAILS)
            shortfall.unserved++;
        else if (verdict == VERDICT_JIT)
            shortfall.jit++;
        else if (verdict == VERDICT_COMPATIBLE)
            shortfall.compatible++;
    }
    return shortfall;
}

static bool is_less(Shortfall a, Shortfall b) {
    if (a.unserved != b.unserved)
        return a.unserved < b.unserved;
    if (a.jit != b.jit)
        return a.jit < b.jit;
    return a.compatible < b.compatible;
}

// The entries to try. The best entry for the fleet is always one that some group would choose for
// itself.
static Targets candidates_for(const Request *request) {
    Targets candidates = {0};
    FOR_EACH (group, request->fleet) {
        Target own;
        if (request_choose(request, CODE_CUBIN, group->cc, &own) ||
            request_choose(request, CODE_PTX, group->cc, &own))
            targets_add(&candidates, target_as(own, CODE_CUBIN));
    }
    return candidates;
}

// The one entry that serves the most groups best; empty where none serves any.
// Of entries that are equally good, the lowest is taken, since its code reaches furthest.
static Targets single_choose(const Request *request) {
    Targets best = {0};
    Shortfall least = {0};
    Targets candidates = candidates_for(request);
    FOR_EACH (candidate, candidates) {
        Shortfall shortfall = shortfall_of(request, *candidate);
        if (!best.count || is_less(shortfall, least)) {
            best = (Targets){0};
            targets_add(&best, *candidate);
            least = shortfall;
        }
    }
    return best;
}

bool single_crowds_out(const Request *request, const Outcome *outcome) {
    Target own;
    return request->consumer.takes_one && outcome->judgement.obstacle == OBSTACLE_NO_CODE &&
           request_choose(request, CODE_CUBIN, outcome->group->cc, &own);
}

// The options that narrow the fleet to the groups which this entry serves and no earlier one did.
// They are empty where there are no such groups.
static const char *take_build_of_entry(const Request *request, Target entry, bool *is_taken) {
    Strings selected = {0};
    Strings named = {0};
    for (size_t i = 0; i < request->fleet.count; i++) {
        const Group *group = &request->fleet.items[i];
        if (is_taken[i] || !request_fits(request, entry, group->cc))
            continue;
        is_taken[i] = true;
        if (strings_contain(request->selectable, group->name))
            VEC_PUSH(selected, group->name);
        else
            strings_add_unique(&named, text_or(group->gpu, capability_text(group->cc)));
    }
    Buffer options = {0};
    if (selected.count)
        buffer_printf(&options, " --select %s", text_shell_quoted(strings_join(selected, ",")));
    if (named.count)
        buffer_printf(&options, " --gpu %s", text_shell_quoted(strings_join(named, ",")));
    return buffer_text(&options);
}

// Going upward gives the fewest builds: the cubin of a family's lowest GPU serves all the others.
static Strings describe_builds_by_entry(const Request *request) {
    Strings lines = {0};
    bool *is_taken = arena_array(request->fleet.count, sizeof *is_taken);
    Targets candidates = candidates_for(request);
    FOR_EACH (candidate, candidates) {
        const char *narrowing = take_build_of_entry(request, *candidate, is_taken);
        if (*narrowing)
            VEC_PUSH(lines, text_format("--for %s%s", request->consumer.id, narrowing));
    }
    return lines;
}

static bool relies_on_ptx(const Outcome *outcome) {
    const Judgement *judgement = &outcome->judgement;
    return judgement->verdict == VERDICT_JIT || judgement->obstacle == OBSTACLE_PTX_TOO_NEW;
}

void single_report_builds(const Request *request, Outcomes outcomes, Diagnostics *diags) {
    const Consumer *consumer = &request->consumer;
    if (!consumer->takes_one || consumer->ptx == PTX_RULE_ONLY)
        return;
    bool has_jit = false;
    bool has_crowded_out = false;
    FOR_EACH (outcome, outcomes) {
        if (relies_on_ptx(outcome))
            has_jit = true;
        if (single_crowds_out(request, outcome))
            has_crowded_out = true;
    }
    if (!has_jit && !has_crowded_out)
        return;
    Strings builds = describe_builds_by_entry(request);
    if (builds.count <= 1)
        return;

    bool refuses_jit = consumer->needs_own_cubin && request->policy.ptx != PTX_CHOSEN;
    const char *about = refuses_jit || has_crowded_out ? NULL : "served-by-ptx";
    Diagnostic *entry =
        diag_add_about(diags, "one-architecture", about,
                       "%s takes one architecture, so a cubin for every group needs %s",
                       consumer->name, text_counted(builds.count, "build"));
    entry->detail = strings_join(builds, "\n");
    entry->fix = "build once for each of these lines, each time in a new folder";
    Targets best = single_choose(request);
    if (refuses_jit && !has_crowded_out && best.count)
        entry->fix = text_format("%s; or accept one slower build with --ptx %s", entry->fix,
                                 target_dotted(best.items[0]));
}

static bool has_fit(const Request *request, Targets targets, Capability gpu) {
    FOR_EACH (target, targets)
        if (request_fits(request, *target, gpu))
            return true;
    return false;
}

static bool ptx_brings_cubin(const Request *request) {
    return request->consumer.ptx != PTX_RULE_FREE;
}

static Targets choose_cubins(const Request *request, Targets gpus) {
    Targets targets = {0};
    // The cubin that must come with a chosen PTX may make another one needless.
    FOR_EACH (ptx, request->policy.ptx_targets) {
        Target companion = target_as(*ptx, CODE_CUBIN);
        if (ptx_brings_cubin(request) && request_allows(request, companion))
            targets_add(&targets, companion);
    }
    FOR_EACH (gpu, gpus) {
        if (request->policy.minimal && has_fit(request, targets, gpu->cc))
            continue;
        Target cubin;
        if (request_choose(request, CODE_CUBIN, gpu->cc, &cubin))
            targets_add(&targets, cubin);
    }
    return targets;
}

// The cubin comes along even where it serves nobody, so that every consumer gets the same list.
static void add_ptx_for_gpus_without_cubins(const Request *request, Targets gpus,
                                            Targets *targets) {
    FOR_EACH (gpu, gpus) {
        Target ptx;
        if (!has_fit(request, *targets, gpu->cc) &&
            request_choose(request, CODE_PTX, gpu->cc, &ptx)) {
            targets_add(targets, ptx);
            targets_add(targets, target_as(ptx, CODE_CUBIN));
        }
    }
}

static void add_highest_ptx(Targets *targets, Diagnostics *diags) {
    Targets ptx = targets_for_future_gpus(*targets);
    targets_add_all(targets, ptx);
    if (!ptx.count && targets->count)
        diag_add(diags, "no-fallback-ptx",
                 "no PTX for future GPUs: every target is an a or f target, whose PTX does not "
                 "outlive its family");
}

// Returns NULL where the PTX that --ptx names can be built beside these targets.
static const char *why_ptx_is_refused(const Request *request, Target ptx, Targets targets) {
    const Consumer *consumer = &request->consumer;
    if (!toolkit_builds(&request->toolkit, ptx))
        return text_format("%s cannot build it", toolkit_name(&request->toolkit));
    const Feature *lacking =
        features_lacking(request->policy.required, ptx, request->toolkit.version);
    if (lacking)
        return text_format("it lacks the required feature %s", lacking->name);
    if (!consumer_accepts(consumer, ptx))
        return text_format("%s does not accept it", consumer->name);
    if (consumer->ptx == PTX_RULE_NONE)
        return text_format("%s has no way to ask for PTX", consumer->name);
    if (!ptx_brings_cubin(request))
        return NULL;
    if (consumer->ptx == PTX_RULE_HIGHEST && targets.count &&
        target_compare(*VEC_LAST(targets), ptx) > 0)
        return text_format("%s builds PTX only for its highest entry", consumer->name);
    if (consumer->takes_one && !targets_contain(targets, target_as(ptx, CODE_CUBIN)))
        return text_format("%s takes one architecture, and the fleet needs %s", consumer->name,
                           targets_text(targets));
    FOR_EACH (target, targets)
        if (targets_clash(*target, target_as(ptx, CODE_CUBIN)))
            return text_format("%s would add a cubin that clashes with %s", consumer->name,
                               target_name(*target));
    return NULL;
}

static void add_chosen_ptx(const Request *request, Target ptx, Targets *targets,
                           Diagnostics *diags) {
    const char *refusal = why_ptx_is_refused(request, ptx, *targets);
    if (refusal) {
        diag_bad_input(diags, NULL,
                       text_format("--ptx asks for %s, but %s", target_name(ptx), refusal),
                       "choose another capability, or use --ptx highest");
        return;
    }
    targets_add(targets, ptx);
    if (ptx_brings_cubin(request))
        targets_add(targets, target_as(ptx, CODE_CUBIN));
}

static Targets choose_entries(const Request *request, Diagnostics *diags) {
    // Going upward makes --minimal minimal: the cubin of a family's lowest GPU serves the others.
    Targets gpus = {0};
    FOR_EACH (group, request->fleet)
        targets_add(&gpus, (Target){.cc = group->cc});
    Targets targets =
        request->consumer.takes_one ? single_choose(request) : choose_cubins(request, gpus);
    FOR_EACH (ptx, request->policy.ptx_targets)
        add_chosen_ptx(request, *ptx, &targets, diags);
    if (request->policy.ptx == PTX_HIGHEST && !request->consumer.takes_one)
        add_ptx_for_gpus_without_cubins(request, gpus, &targets);
    return targets;
}

Targets selection_make(const Request *request, Diagnostics *diags) {
    const Consumer *consumer = &request->consumer;
    Targets targets = choose_entries(request, diags);
    if (!consumer_decides_ptx(consumer)) {
        if (request->policy.ptx == PTX_HIGHEST)
            add_highest_ptx(&targets, diags);
        return targets;
    }
    if (request->policy.ptx == PTX_NONE && consumer->ptx != PTX_RULE_NONE)
        diag_add(diags, "option-unused", "%s builds PTX whatever its list says, despite --ptx none",
                 consumer->name);
    return targets_as(targets, CODE_CUBIN);
}
