#include "plan/selection.h"

#include "plan/single.h"

typedef VEC(Capability) Capabilities;

static int compare_capabilities(const void *a, const void *b) {
    return capability_compare(*(const Capability *)a, *(const Capability *)b);
}

static bool has_fit(const Request *request, Targets targets, Capability gpu) {
    FOR_EACH (target, targets)
        if (request_fits(request, *target, gpu))
            return true;
    return false;
}

// Going upward makes --minimal minimal: the cubin of a family's lowest GPU serves all the others.
static Capabilities ascending_capabilities(Fleet fleet) {
    Capabilities all = {0};
    FOR_EACH (group, fleet)
        VEC_PUSH(all, group->cc);
    VEC_SORT(all, compare_capabilities);
    Capabilities distinct = {0};
    FOR_EACH (cc, all)
        if (!distinct.count || capability_compare(*VEC_LAST(distinct), *cc) != 0)
            VEC_PUSH(distinct, *cc);
    return distinct;
}

static bool ptx_brings_cubin(const Request *request) {
    return request->consumer.ptx != PTX_RULE_FREE;
}

static Targets choose_cubins(const Request *request, Capabilities gpus) {
    Targets targets = {0};
    // The cubin that must come with a chosen PTX may make another one needless.
    if (request->policy.ptx == PTX_CHOSEN && ptx_brings_cubin(request)) {
        Target companion = target_as(request->policy.ptx_target, CODE_CUBIN);
        if (request_allows(request, companion))
            targets_add(&targets, companion);
    }
    FOR_EACH (gpu, gpus) {
        if (request->policy.minimal && has_fit(request, targets, *gpu))
            continue;
        Target cubin;
        if (request_choose(request, CODE_CUBIN, *gpu, &cubin))
            targets_add(&targets, cubin);
    }
    return targets;
}

// The cubin comes along even where it serves nobody, so that every consumer gets the same list.
static void add_ptx_for_gpus_without_cubins(const Request *request, Capabilities gpus,
                                            Targets *targets) {
    FOR_EACH (gpu, gpus) {
        Target ptx;
        if (!has_fit(request, *targets, *gpu) && request_choose(request, CODE_PTX, *gpu, &ptx)) {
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

// Returns NULL where the PTX that --ptx names can be built beside these targets.
static const char *why_ptx_is_refused(const Request *request, Targets targets) {
    const Consumer *consumer = &request->consumer;
    Target ptx = request->policy.ptx_target;
    if (!toolkit_builds(&request->toolkit, ptx))
        return text_format("%s cannot build it", toolkit_name(&request->toolkit));
    const Feature *lacking =
        features_lacking(request->policy.required, ptx, request->toolkit.version);
    if (lacking)
        return text_format("it lacks the required feature %s", lacking->name);
    if (!consumer_accepts(consumer, &request->toolkit, ptx))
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
    if (ptx_brings_cubin(request))
        targets_add(targets, target_as(ptx, CODE_CUBIN));
}

static Targets only_cubins(Targets targets) {
    Targets cubins = {0};
    FOR_EACH (target, targets)
        targets_add(&cubins, target_as(*target, CODE_CUBIN));
    return cubins;
}

static Targets choose_entries(const Request *request, Diagnostics *diags) {
    Capabilities gpus = ascending_capabilities(request->fleet);
    Targets targets;
    if (request->consumer.takes_one)
        targets = single_choose(request);
    else
        targets = choose_cubins(request, gpus);
    if (request->policy.ptx == PTX_CHOSEN)
        add_chosen_ptx(request, &targets, diags);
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
        diag_note(diags, "option-unused",
                  "%s builds PTX whatever its list says, despite --ptx none", consumer->name);
    return only_cubins(targets);
}
