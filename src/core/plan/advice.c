// Advice for one group. Each cause is found by lifting one limit and asking again.
#include "core/plan/advice.h"

#include "core/model/compat.h"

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

static Request without_variant(const Request *request) {
    Request relaxed = *request;
    relaxed.policy.variant_chosen = false;
    return relaxed;
}

static Request without_features(const Request *request) {
    Request relaxed = *request;
    relaxed.policy.required = (Features){0};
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
    Request any_features = without_features(request);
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
    Request any_variant = without_variant(request);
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
