#include "plan/advice.h"

#include "base/arena.h"
#include "consumer/torch_releases.h"
#include "model/compat.h"

enum { MOST_NAMED = 6 };

static bool can_serve(const Request *request, CodeKind kind, const Group *group) {
    Target target;
    return request_choose(request, kind, group->cc, &target);
}

static bool has_any_code(const Request *request, const Group *group) {
    return can_serve(request, CODE_CUBIN, group) || can_serve(request, CODE_PTX, group);
}

static const char *consumer_fix(const Request *request, Target wanted) {
    Version release = torch_first_accepting(wanted);
    if (!request->consumer.is_torch || !version_known(release))
        return text_format("%s has no spelling for %s", request->consumer.name,
                           target_name(wanted));
    if (version_compare(release, request->consumer.torch) < 0)
        return text_format("PyTorch dropped %s; use CUDA 13.0 or newer", target_dotted(wanted));
    return text_format("PyTorch %s is the first to accept %s", version_text(release),
                       target_dotted(wanted));
}

static const char *why_toolkit_lacks(const Request *request, const Group *group) {
    const Architecture *architecture = architecture_of(group->cc);
    const char *toolkit = toolkit_name(&request->toolkit), *cc = capability_text(group->cc);
    if (version_known(architecture->last) &&
        version_compare(request->toolkit.version, architecture->last) > 0)
        return text_format("%s cannot build for %s; %s was the last that could", toolkit, cc,
                           version_text(architecture->last));
    return text_format("%s cannot build for %s", toolkit, cc);
}

static bool explain_features(const Request *request, const Group *group, const char **why,
                             const char **fix) {
    FOR_EACH (feature, request->policy.required) {
        if (!feature_in_hardware(feature, group->cc)) {
            *why =
                text_format("it lacks %s, which needs %s", feature->name, feature_needs(feature));
            *fix = text_format("leave it out with --select, or do not require %s", feature->name);
            return true;
        }
    }
    Request relaxed = *request;
    relaxed.policy.required = (Features){0};
    if (!has_any_code(&relaxed, group))
        return false;
    *why =
        text_format("%s has no target for it with %s", toolkit_name(&request->toolkit),
                    strings_sentence(features_names(request->policy.required), "and", MOST_NAMED));
    return true;
}

void advice_for_no_code(const Request *request, const Group *group, const char **why,
                        const char **fix) {
    Request any_consumer = *request, any_variant = *request;
    any_consumer.consumer = (Consumer){0};
    any_variant.policy.variant_chosen = false;
    Target wanted;
    if (can_serve(request, CODE_PTX, group)) {
        *why = text_format("%s builds no cubin for it, and --ptx leaves it no PTX",
                           toolkit_name(&request->toolkit));
        *fix = "use --ptx highest";
    } else if (has_any_code(&any_variant, group)) {
        *why = "the required features need an a or f target, which --variant plain rules out";
        *fix = "leave --variant out";
    } else if (request_choose(&any_consumer, CODE_CUBIN, group->cc, &wanted)) {
        *why = text_format("no list for it is valid for both %s and %s", request->consumer.name,
                           toolkit_name(&request->toolkit));
        *fix = advice_for_own_cubin(request, group);
    } else if (!explain_features(request, group, why, fix)) {
        *why = why_toolkit_lacks(request, group);
    }
}

const char *advice_for_own_cubin(const Request *request, const Group *group) {
    const char *cc = capability_text(group->cc);
    Request relaxed = *request;
    Target own;
    if (request_choose(request, CODE_CUBIN, group->cc, &own) &&
        capability_same_chip(own.cc, group->cc))
        return NULL;
    relaxed.consumer = (Consumer){0};
    if (request_choose(&relaxed, CODE_CUBIN, group->cc, &own) &&
        capability_same_chip(own.cc, group->cc)) {
        if (own.variant == VARIANT_FAMILY)
            own.variant = VARIANT_SPECIFIC;
        return consumer_fix(request, own);
    }
    Version first = architecture_of(group->cc)->first;
    if (version_compare(first, request->toolkit.version) > 0)
        return text_format("CUDA %s is the first that builds %s", version_text(first), cc);
    return text_format("use a toolkit that builds %s", cc);
}

// One bit for each row of the toolkit table.
typedef uint64_t ReleaseSet;

static ReleaseSet *releases_serving(const Request *request) {
    ReleaseSet *sets = arena_array(request->fleet.count, sizeof *sets);
    Releases releases = releases_all();
    Request trial = *request;
    for (size_t r = 0; r < releases.count; r++) {
        Version version = releases.items[r].version;
        trial.toolkit = toolkit_from_table(version);
        for (size_t g = 0; g < request->fleet.count && releases.items[r].gcc; g++) {
            const Group *group = &request->fleet.items[g];
            Code code = {0};
            if (request_choose(&trial, CODE_CUBIN, group->cc, &code.target) &&
                compat_judge((Codes){&code, 1, 1}, version, group).verdict != VERDICT_FAILS)
                sets[g] |= (ReleaseSet)1 << r;
        }
    }
    return sets;
}

static const char *range_text(ReleaseSet set) {
    Releases releases = releases_all();
    size_t first = (size_t)__builtin_ctzll(set), last = 63 - (size_t)__builtin_clzll(set);
    const char *oldest = version_text(releases.items[first].version);
    if (first == last)
        return text_format("CUDA %s", oldest);
    if (last == releases.count - 1)
        return text_format("CUDA %s or newer", oldest);
    return text_format("CUDA %s to %s", oldest, version_text(releases.items[last].version));
}

// Takes the groups that share a toolkit with the one whose toolkits end first. Repeating this
// gives the fewest builds.
static const char *take_part(Fleet fleet, ReleaseSet *sets) {
    ReleaseSet common = 0;
    for (size_t g = 0; g < fleet.count; g++)
        if (sets[g] && (!common || __builtin_clzll(sets[g]) > __builtin_clzll(common)))
            common = sets[g];
    if (!common)
        return NULL;
    Strings names = {0};
    for (size_t g = 0; g < fleet.count; g++) {
        if (sets[g] & common) {
            common &= sets[g];
            sets[g] = 0;
            VEC_PUSH(names, fleet.items[g].name);
        }
    }
    return names.count == fleet.count ? range_text(common)
                                      : text_format("%s for %s", range_text(common),
                                                    strings_sentence(names, "and", MOST_NAMED));
}

const char *advice_for_fleet(const Request *request) {
    Fleet fleet = request->fleet;
    ReleaseSet *sets = releases_serving(request);
    Strings hopeless = {0}, parts = {0};
    for (size_t g = 0; g < fleet.count; g++)
        if (!sets[g])
            VEC_PUSH(hopeless, fleet.items[g].name);
    for (const char *part; (part = take_part(fleet, sets));)
        VEC_PUSH(parts, part);
    if (parts.count == 1 && !hopeless.count)
        return text_format("use %s, which gives every group a cubin", parts.items[0]);
    if (hopeless.count)
        VEC_PUSH(parts,
                 text_format("none known for %s", strings_sentence(hopeless, "and", MOST_NAMED)));
    if (hopeless.count == fleet.count)
        return "no known toolkit gives it a cubin";
    return text_format(
        "no one toolkit gives every group a cubin; split the fleet with --select: %s",
        strings_join(parts, "; "));
}
