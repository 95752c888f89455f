#include "plan/single.h"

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
    Codes codes = codes_built_by(built, request->toolkit.version);
    Shortfall shortfall = {0};
    FOR_EACH (group, request->fleet) {
        // The driver is left out: one that is too old is so for every entry, and is reported later.
        Group gpu_alone = {.cc = group->cc};
        Verdict verdict = compat_judge(codes, request->toolkit.version, &gpu_alone).verdict;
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

// Only an entry that some group would choose for itself can be the best for all.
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

// Of entries that are equally good, the lowest is taken, since its code reaches furthest.
Targets single_choose(const Request *request) {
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
static const char *take_build(const Request *request, Target entry, bool *is_taken) {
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
static Strings describe_builds(const Request *request) {
    Strings lines = {0};
    bool *is_taken = arena_array(request->fleet.count, sizeof *is_taken);
    Targets candidates = candidates_for(request);
    FOR_EACH (candidate, candidates) {
        const char *narrowing = take_build(request, *candidate, is_taken);
        if (*narrowing)
            VEC_PUSH(lines, text_format("--for %s%s", request->consumer.id, narrowing));
    }
    return lines;
}

static bool relies_on_ptx(const Outcome *outcome) {
    const Judgement *judgement = &outcome->judgement;
    return judgement->verdict == VERDICT_JIT || judgement->obstacle == OBSTACLE_PTX_TOO_NEW;
}

void single_report_builds(const Request *request, Outcomes outcomes, Severity failure,
                          Diagnostics *diags) {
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
    Strings builds = describe_builds(request);
    if (builds.count <= 1)
        return;

    Diagnostics own = {0};
    Diagnostic *entry = diag_error(&own, STATUS_UNSERVED, "one-architecture",
                                   "%s takes one architecture, so a cubin for every group needs %s",
                                   consumer->name, text_counted(builds.count, "build"));
    entry->detail = strings_join(builds, "\n");
    entry->fix = "build once for each of these lines, each time in a new folder";
    bool refuses_jit = consumer->needs_own_cubin && request->policy.ptx != PTX_CHOSEN;
    if (refuses_jit && !has_crowded_out)
        entry->fix = text_format("%s; or accept one slower build with --ptx %s", entry->fix,
                                 target_dotted(single_choose(request).items[0]));
    if (refuses_jit || has_crowded_out)
        diag_merge(diags, &own, failure);
    else
        diag_merge(diags, &own, SEVERITY_NOTE);
}
