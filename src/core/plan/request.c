#include "core/plan/request.h"

#include "core/model/compat.h"

static bool is_left_out_of_all(const Request *request, const Group *group) {
    if (!group->range || capability_valid(group->range->lowest))
        return false;
    FOR_EACH (feature, request->policy.required)
        if (!feature_in_hardware(feature, group->cc))
            return true;
    return false;
}

void request_expand_fleet(Request *request, const Toolkit *builder) {
    // toolkit_any() would start `all` at GPUs that no toolkit of today builds for.
    Releases releases = releases_all();
    Toolkit known = version_known(builder->version)
                        ? *builder
                        : toolkit_from_table(VEC_LAST(releases)->version);
    Fleet expanded = fleet_expand(request->unexpanded, request->processor, &known);
    request->fleet = (Fleet){0};
    FOR_EACH (group, expanded)
        if (!is_left_out_of_all(request, group))
            VEC_PUSH(request->fleet, *group);
    // Where no GPU has the features, all of them stay, so that the plan reports each.
    if (!request->fleet.count)
        request->fleet = expanded;
}

Request request_for_files(const Request *request, const char *processor, Version toolkit) {
    Request adapted = *request;
    if (!request->unexpanded.count)
        return adapted;
    if (processor && !request->processor_is_stated)
        adapted.processor = processor;
    Toolkit builder = request->toolkit;
    if (version_known(toolkit) && !version_known(request->policy.cuda))
        builder = toolkit_from_table(toolkit);
    request_expand_fleet(&adapted, &builder);
    return adapted;
}

bool request_allows(const Request *request, Target target) {
    const Policy *policy = &request->policy;
    const Consumer *consumer = &request->consumer;
    bool wants_only_plain = policy->variant_chosen && policy->variant == VARIANT_PLAIN;
    if (wants_only_plain && target.variant != VARIANT_PLAIN)
        return false;
    if (target.kind == CODE_PTX && consumer->ptx == PTX_RULE_NONE)
        return false;
    if (!toolkit_builds(&request->toolkit, target))
        return false;
    if (!consumer_accepts(consumer, target))
        return false;
    Target built = consumer_promote(consumer, &request->toolkit, target);
    return !features_lacking(policy->required, built, request->toolkit.version);
}

bool request_fits(const Request *request, Target entry, Capability gpu) {
    return compat_target_fits(consumer_promote(&request->consumer, &request->toolkit, entry), gpu);
}

// PTX is for GPUs to come, which only the plain variant reaches.
static Variant wanted_variant(const Request *request, CodeKind kind) {
    if (kind == CODE_PTX)
        return VARIANT_PLAIN;
    if (request->policy.variant_chosen)
        return request->policy.variant;
    return request->consumer.preferred;
}

// Lower is better: the variant asked for, then the plainer ones, then the richer ones.
static int variant_rank(Variant variant, Variant wanted) {
    if (variant <= wanted)
        return (int)(wanted - variant);
    return (int)variant;
}

// The GPU's own capability is best, and after that the highest.
static bool is_better(Target a, Target b, Capability gpu, Variant wanted) {
    if (capability_compare(a.cc, b.cc) == 0)
        return variant_rank(a.variant, wanted) < variant_rank(b.variant, wanted);
    if (capability_compare(a.cc, gpu) == 0)
        return true;
    if (capability_compare(b.cc, gpu) == 0)
        return false;
    return capability_compare(a.cc, b.cc) > 0;
}

bool request_choose(const Request *request, CodeKind kind, Capability gpu, Target *chosen) {
    Variant wanted = wanted_variant(request, kind);
    bool found = false;
    FOR_EACH (built, request->toolkit.targets) {
        Target target = target_as(*built, kind);
        if (!request_fits(request, target, gpu))
            continue;
        if (found && !is_better(target, *chosen, gpu, wanted))
            continue;
        if (request_allows(request, target)) {
            *chosen = target;
            found = true;
        }
    }
    return found;
}
