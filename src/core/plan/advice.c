#include "core/plan/advice.h"

#include "base/arena.h"
#include "core/model/compat.h"

// Advice for one group. Each cause is found by lifting one limit and asking again.

static bool can_serve(const Request *request, CodeKind kind, const Group *group) {
    Target target;
    return request_choose(request, kind, group->cc, &target);
}

static bool has_any_code(const Request *request, const Group *group) {
    return can_serve(request, CODE_CUBIN, group) || can_serve(request, CODE_PTX, group);
}

static Request without_consumer(const Request *request) {
    Request relaxed = *request;
    relaxed.consumer = (Consumer){0};
    return relaxed;
}

const char *advice_limit_of_clang(const Request *request, const Group *group) {
    Target own = {CODE_CUBIN, group->cc, VARIANT_PLAIN};
    const char *limit = toolkit_limit_of_clang(&request->toolkit, own);
    if (!limit)
        return NULL;
    return text_format("%s; use a newer clang, or nvcc", limit);
}

static const char *why_toolkit_lacks(const Request *request, const Group *group) {
    Version last = architecture_of(group->cc)->last;
    const char *toolkit = toolkit_name(&request->toolkit);
    const char *cc = capability_text(group->cc);
    if (version_known(last) && version_compare(request->toolkit.version, last) > 0)
        return text_format("%s cannot build for %s; %s was the last that could", toolkit, cc,
                           version_text(last));
    return text_format("%s cannot build for %s", toolkit, cc);
}

static const char *how_to_leave_out(const Request *request, const Group *group) {
    if (group->range)
        return "narrow the range";
    if (strings_contain(request->selectable, group->name))
        return "leave it out with --select";
    return request->origin.source == FLEET_FROM_VISIBLE ? "name other GPUs with --gpu"
                                                        : "take it off the list of GPUs";
}

static Advice blame_features_or_toolkit(const Request *request, const Group *group) {
    FOR_EACH (feature, request->policy.required)
        if (!feature_in_hardware(feature, group->cc))
            return (Advice){
                text_format("it lacks %s, which needs %s", feature->name, feature_needs(feature)),
                text_format("%s, or do not require %s", how_to_leave_out(request, group),
                            feature->name),
            };
    Request any_features = *request;
    any_features.policy.required = (Features){0};
    if (!has_any_code(&any_features, group))
        return (Advice){why_toolkit_lacks(request, group), advice_limit_of_clang(request, group)};
    Strings names = features_names(request->policy.required);
    return (Advice){.why = text_format("%s has no target for it with %s",
                                       toolkit_name(&request->toolkit),
                                       strings_sentence(names, "and", names.count))};
}

bool advice_blames_project(const Request *request, const Group *group) {
    if (!request->consumer.notation)
        return false;
    Request any_toolkit = *request;
    any_toolkit.toolkit = toolkit_any();
    Request any_consumer = without_consumer(request);
    return can_serve(&any_consumer, CODE_CUBIN, group) &&
           !can_serve(&any_toolkit, CODE_CUBIN, group);
}

// The group needs PTX, and the plan has none that suits it.
static Advice blame_ptx(const Request *request, const Group *group) {
    const Consumer *consumer = &request->consumer;
    const char *toolkit = toolkit_name(&request->toolkit);
    if (consumer->ptx == PTX_RULE_NONE)
        return (Advice){
            text_format("%s builds no cubin for it, and %s has no way to ask for PTX", toolkit,
                        consumer->name),
            advice_for_own_cubin(request, group),
        };
    if (consumer_loses_ptx(consumer, &request->toolkit))
        return (Advice){
            text_format("%s builds no cubin for it, and under CMake no PTX", toolkit),
            advice_for_own_cubin(request, group),
        };
    if (request->policy.ptx == PTX_HIGHEST)
        return (Advice){
            text_format("it gets no cubin, and %s builds PTX only for its highest entry",
                        consumer->name),
            "build for it apart from the newer GPUs",
        };
    return (Advice){
        text_format("%s builds no cubin for it, and --ptx leaves it no PTX", toolkit),
        "use --ptx highest",
    };
}

Advice advice_for_no_code(const Request *request, const Group *group) {
    const char *toolkit = toolkit_name(&request->toolkit);
    if (can_serve(request, CODE_PTX, group))
        return blame_ptx(request, group);
    Request any_variant = *request;
    any_variant.policy.variant_chosen = false;
    if (has_any_code(&any_variant, group))
        return (Advice){
            "the required features need an a or f target, which --variant plain rules out",
            "leave --variant out",
        };
    if (advice_blames_project(request, group))
        return (Advice){
            text_format("%s has nothing for it", request->consumer.name),
            text_format("%s; build for the other GPUs alone", advice_for_own_cubin(request, group)),
        };
    Request any_consumer = without_consumer(request);
    if (can_serve(&any_consumer, CODE_CUBIN, group))
        return (Advice){
            text_format("no list for it is valid for both %s and %s", request->consumer.name,
                        toolkit),
            advice_for_own_cubin(request, group),
        };
    if (can_serve(&any_consumer, CODE_PTX, group) && request->consumer.ptx == PTX_RULE_NONE)
        return blame_ptx(request, group);
    return blame_features_or_toolkit(request, group);
}

static bool find_own_cubin(const Request *request, const Group *group, Target *own) {
    return request_choose(request, CODE_CUBIN, group->cc, own) &&
           capability_same_chip(own->cc, group->cc);
}

const char *advice_for_own_cubin(const Request *request, const Group *group) {
    Target own;
    if (find_own_cubin(request, group, &own))
        return NULL;
    Request any_consumer = without_consumer(request);
    if (find_own_cubin(&any_consumer, group, &own)) {
        // More consumers take the `a` target, and it has every feature of the `f` target.
        if (own.variant == VARIANT_FAMILY)
            own.variant = VARIANT_SPECIFIC;
        return consumer_remedy(&request->consumer, own);
    }
    const char *cc = capability_text(group->cc);
    Version first = architecture_of(group->cc)->first;
    if (version_compare(first, request->toolkit.version) > 0)
        return text_format("CUDA %s is the first that builds %s", version_text(first), cc);
    return text_or(advice_limit_of_clang(request, group),
                   text_format("use a toolkit that builds %s", cc));
}

// Advice for the whole fleet: which toolkits would give every group a cubin.

enum { MOST_GROUPS_IN_A_BUILD = 6 };

// One bit for each row of the toolkit table, the oldest release lowest.
typedef uint64_t ReleaseSet;

static ReleaseSet only_release(size_t row) {
    return (ReleaseSet)1 << row;
}

// oldest_row() and newest_row() need a set that is not empty.
static size_t oldest_row(ReleaseSet set) {
    size_t row = 0;
    while (!(set & only_release(row)))
        row++;
    return row;
}

static size_t newest_row(ReleaseSet set) {
    size_t row = 0;
    while (set >>= 1)
        row++;
    return row;
}

static bool gives_cubin(const Request *request, const Group *group) {
    Code code = {0};
    if (!request_choose(request, CODE_CUBIN, group->cc, &code.target))
        return false;
    Codes codes = {.items = &code, .count = 1};
    return compat_judge(codes, request->toolkit.version, group).verdict != VERDICT_FAILS;
}

// For each group, the releases that give it a cubin which its driver runs.
static ReleaseSet *releases_serving(const Request *request) {
    ReleaseSet *sets = arena_array(request->fleet.count, sizeof *sets);
    Releases releases = releases_all();
    Request trial = *request;
    for (size_t row = 0; row < releases.count; row++) {
        bool has_toolkit = releases.items[row].gcc != 0;
        if (!has_toolkit)
            continue;
        trial.toolkit = toolkit_from_table(releases.items[row].version);
        for (size_t i = 0; i < request->fleet.count; i++)
            if (gives_cubin(&trial, &request->fleet.items[i]))
                sets[i] |= only_release(row);
    }
    return sets;
}

static const char *range_text(ReleaseSet set) {
    Releases releases = releases_all();
    size_t first = oldest_row(set);
    size_t last = newest_row(set);
    const char *oldest = version_text(releases.items[first].version);
    if (first == last)
        return text_format("CUDA %s", oldest);
    if (last == releases.count - 1)
        return text_format("CUDA %s or newer", oldest);
    return text_format("CUDA %s to %s", oldest, version_text(releases.items[last].version));
}

// Returns the set whose releases end first. Empty sets are passed over.
static ReleaseSet first_to_end(Fleet fleet, const ReleaseSet *sets) {
    ReleaseSet first = 0;
    for (size_t i = 0; i < fleet.count; i++) {
        if (!sets[i])
            continue;
        if (!first || newest_row(sets[i]) < newest_row(first))
            first = sets[i];
    }
    return first;
}

// Describes one build for the groups that share a release with `common`, and empties their sets.
static const char *take_build_of_toolkit(Fleet fleet, ReleaseSet *sets, ReleaseSet common) {
    Strings names = {0};
    for (size_t i = 0; i < fleet.count; i++) {
        if (sets[i] & common) {
            common &= sets[i];
            sets[i] = 0;
            VEC_PUSH(names, fleet.items[i].name);
        }
    }
    if (names.count == fleet.count)
        return range_text(common);
    return text_format("%s for %s", range_text(common),
                       strings_sentence(names, "and", MOST_GROUPS_IN_A_BUILD));
}

// Starting each build from the group whose toolkits end first gives the fewest builds.
static Strings describe_builds_by_toolkit(Fleet fleet, ReleaseSet *sets) {
    Strings builds = {0};
    for (ReleaseSet next = first_to_end(fleet, sets); next; next = first_to_end(fleet, sets))
        VEC_PUSH(builds, take_build_of_toolkit(fleet, sets, next));
    return builds;
}

const char *advice_for_fleet(const Request *request) {
    Fleet fleet = request->fleet;
    ReleaseSet *sets = releases_serving(request);
    Strings hopeless = {0};
    for (size_t i = 0; i < fleet.count; i++)
        if (!sets[i])
            VEC_PUSH(hopeless, fleet.items[i].name);
    if (hopeless.count == fleet.count)
        return "no known toolkit gives it a cubin";

    Strings builds = describe_builds_by_toolkit(fleet, sets);
    if (builds.count == 1 && !hopeless.count)
        return text_format("use %s, which gives every group a cubin", builds.items[0]);
    if (hopeless.count)
        VEC_PUSH(builds, text_format("none known for %s",
                                     strings_sentence(hopeless, "and", MOST_GROUPS_IN_A_BUILD)));
    return text_format("no one toolkit gives every group a cubin; split the fleet%s: %s",
                       request->selectable.count ? " with --select" : "",
                       strings_join(builds, "; "));
}
