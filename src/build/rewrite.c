#include "build/rewrite.h"

#include "model/compat.h"

static size_t gpus_served(Target target, const ForcePlan *plan) {
    size_t count = 0;
    FOR_EACH (gpu, plan->gpus)
        count += compat_target_fits(target, gpu->cc);
    return count;
}

static bool is_specialised(const NvccCall *call) {
    if (!call->targets.count || call->symbolic.count || call->unreadable.count)
        return false;
    FOR_EACH (target, call->targets) {
        // -arch=sm_90a brings plain PTX along without naming it.
        bool implied =
            target->kind == CODE_PTX &&
            (targets_contain(call->targets, (Target){CODE_PTX, target->cc, VARIANT_FAMILY}) ||
             targets_contain(call->targets, (Target){CODE_PTX, target->cc, VARIANT_SPECIFIC}));
        if (target->variant == VARIANT_PLAIN && !implied)
            return false;
    }
    return true;
}

// An `f` cubin that the build asked for takes the place of the plain ones of its family: nvcc
// refuses the pair at one capability, and above it the driver would pick the plain one.
static Target give_way(Target planned, Targets kept) {
    FOR_EACH (asked, kept)
        if (asked->kind == CODE_CUBIN && asked->variant == VARIANT_FAMILY &&
            planned.kind == CODE_CUBIN && planned.variant == VARIANT_PLAIN &&
            compat_target_fits(*asked, planned.cc))
            planned.variant = VARIANT_FAMILY;
    return planned;
}

static Targets merge(const NvccCall *call, const ForcePlan *plan) {
    Targets kept = {0}, merged = {0};
    FOR_EACH (asked, call->targets) {
        if (asked->variant != VARIANT_PLAIN && gpus_served(*asked, plan)) {
            targets_add(&kept, *asked);
            targets_add(&merged, *asked);
        }
    }
    FOR_EACH (planned, plan->targets)
        targets_add(&merged, give_way(*planned, kept));
    return merged;
}

// -ptx and -cubin take one target. PTX must suit every GPU, and a cubin at least one.
static ForceAction decide_single(const NvccCall *call, const ForcePlan *plan, Targets *targets) {
    Target lowest = target_as(plan->targets.items[0], call->wants_one_ptx ? CODE_PTX : CODE_CUBIN);
    size_t cubins = 0;
    bool serves = false;
    FOR_EACH (asked, call->targets) {
        cubins += asked->kind == CODE_CUBIN;
        serves |= asked->kind == CODE_CUBIN && gpus_served(*asked, plan);
    }
    if (!call->wants_one_ptx && cubins == 1 && serves && !call->symbolic.count &&
        !call->unreadable.count)
        return FORCE_SINGLE_KEPT;
    *targets = (Targets){0};
    targets_add(targets, lowest);
    return FORCE_REWRITE;
}

ForceAction force_decide(const NvccCall *call, const ForcePlan *plan, Targets *targets) {
    if (call->is_query || !call->has_input)
        return FORCE_NOT_A_BUILD;
    if (is_specialised(call))
        return FORCE_SPECIALISED;
    if (call->wants_one_ptx || call->wants_one_cubin)
        return decide_single(call, plan, targets);
    *targets = merge(call, plan);
    return FORCE_REWRITE;
}

const char *force_describe_call(const NvccCall *call) {
    Strings asked = targets_names(call->targets);
    FOR_EACH (word, call->symbolic)
        VEC_PUSH(asked, *word);
    FOR_EACH (word, call->unreadable)
        VEC_PUSH(asked, *word);
    return asked.count ? strings_join(asked, " ") : "nvcc's default";
}
