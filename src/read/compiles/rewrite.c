#include "read/compiles/rewrite.h"

#include "core/consumer/nvcc.h"
#include "core/model/compat.h"

static const char ONE_ARCHITECTURE[] = "its output takes one architecture";

static bool serves_a_gpu(Target target, const ForcePlan *plan) {
    FOR_EACH (gpu, plan->gpus)
        if (compat_target_fits(target, gpu->cc))
            return true;
    return false;
}

static bool names_only_targets(const NvccCall *call) {
    return !call->symbolic.count && !call->unreadable.count;
}

static Rewrite leave_alone(const NvccCall *call, const char *remark) {
    return (Rewrite){.action = FORCE_LEAVE_ALONE, .targets = call->targets, .remark = remark};
}

// An `f` cubin that the build asked for takes the place of the plain ones of its family: nvcc
// refuses the pair at one capability, and above it the driver would pick the plain one.
static Target give_way_to_family(Target planned, Targets kept) {
    if (planned.kind != CODE_CUBIN || planned.variant != VARIANT_PLAIN)
        return planned;
    FOR_EACH (asked, kept) {
        bool is_family_cubin = asked->kind == CODE_CUBIN && asked->variant == VARIANT_FAMILY;
        if (is_family_cubin && compat_target_fits(*asked, planned.cc))
            planned.variant = VARIANT_FAMILY;
    }
    return planned;
}

// The plan, and those `a` and `f` targets of the call that a GPU can use.
static Targets merge(const NvccCall *call, const ForcePlan *plan) {
    Targets kept = {0};
    Targets merged = {0};
    FOR_EACH (asked, call->targets) {
        if (asked->variant != VARIANT_PLAIN && serves_a_gpu(*asked, plan)) {
            targets_add(&kept, *asked);
            targets_add(&merged, *asked);
        }
    }
    FOR_EACH (planned, plan->targets)
        targets_add(&merged, give_way_to_family(*planned, kept));
    return merged;
}

// nvcc takes -dlto beside -gencode only in a call that links and compiles nothing. A call that only
// compiles spells it code=lto_NN, and one that does both has no spelling for it.
static Rewrite replace_with(const NvccCall *call, Targets targets) {
    Rewrite rewrite = {.action = FORCE_REWRITE, .targets = targets};
    rewrite.options = gencode_words(targets);
    bool only_compiles = call->output == OUTPUT_UNLINKED || call->output == OUTPUT_ONE_LTO;
    if (call->has_lto_option && only_compiles) {
        rewrite.options = gencode_lto_words(targets);
        rewrite.drops_lto_option = true;
    } else if (call->has_lto_option && call->has_cuda_source) {
        rewrite.drops_lto_option = true;
        rewrite.remark = "without -dlto, which needs compiling and linking apart";
    } else if (call->has_lto_code && !call->has_lto_option) {
        Strings cubins = rewrite.options;
        rewrite.options = gencode_lto_words(targets);
        for (size_t i = 0; call->has_cubin_code && i < cubins.count; i++)
            strings_add_unique(&rewrite.options, cubins.items[i]);
    }
    return rewrite;
}

static Rewrite replace_with_lowest(const NvccCall *call, const ForcePlan *plan, CodeKind kind) {
    Targets lowest = {0};
    targets_add(&lowest, target_as(plan->targets.items[0], kind));
    Rewrite rewrite = replace_with(call, lowest);
    if (!rewrite.remark)
        rewrite.remark = ONE_ARCHITECTURE;
    return rewrite;
}

static bool names_one_useful_cubin(const NvccCall *call, const ForcePlan *plan) {
    Targets cubins = {0};
    FOR_EACH (asked, call->targets)
        if (asked->kind == CODE_CUBIN)
            targets_add(&cubins, *asked);
    return names_only_targets(call) && cubins.count == 1 && serves_a_gpu(cubins.items[0], plan);
}

static Rewrite replace(const NvccCall *call, const ForcePlan *plan) {
    if (names_only_targets(call) && targets_are_specialised(call->targets))
        return leave_alone(call, "only a or f targets");
    // A lone piece of PTX or LTO code must suit every GPU, but a lone cubin need only suit one.
    if (call->output == OUTPUT_ONE_PTX)
        return replace_with_lowest(call, plan, CODE_PTX);
    if (call->output == OUTPUT_ONE_CUBIN && names_one_useful_cubin(call, plan))
        return leave_alone(call, ONE_ARCHITECTURE);
    if (call->output == OUTPUT_ONE_CUBIN || call->output == OUTPUT_ONE_LTO)
        return replace_with_lowest(call, plan, CODE_CUBIN);
    return replace_with(call, merge(call, plan));
}

// The call's codes, with those that -arch=all or -arch=all-major stands for.
static NvccCodes spelled_out(const NvccCall *call, const ForcePlan *plan) {
    NvccCodes codes = {0};
    FOR_EACH (code, call->codes)
        VEC_PUSH(codes, *code);
    if (!call->symbolic.count)
        return codes;
    Toolkit toolkit = toolkit_from_table(plan->toolkit);
    ArchList list = {0};
    gencode_read_keyword(call->symbolic.items[0], &toolkit, &list);
    FOR_EACH (target, list.targets)
        VEC_PUSH(codes, (NvccCode){.target = *target, .from = target_as(*target, CODE_PTX)});
    return codes;
}

// What each GPU's driver would choose, and the plan's own targets, such as its PTX for later GPUs.
static Targets needed_of(Targets asked, const ForcePlan *plan) {
    Targets needed = {0};
    FOR_EACH (gpu, plan->gpus) {
        Group group = {.cc = gpu->cc};
        Judgement judgement = compat_judge_targets(asked, (Version){0}, &group);
        if (judgement.verdict != VERDICT_FAILS)
            targets_add(&needed, judgement.code.target);
    }
    FOR_EACH (planned, plan->targets)
        if (targets_contain(asked, *planned))
            targets_add(&needed, *planned);
    return needed;
}

// It keeps the virtual architecture, since that sets __CUDA_ARCH__.
static const char *option_of(NvccCode code) {
    const char *name = target_name(code.target);
    if (code.is_lto)
        name = text_format("lto_%s", target_number(code.target));
    return text_format("-gencode=arch=%s,code=%s", target_name(code.from), name);
}

static Rewrite narrow(const NvccCall *call, const ForcePlan *plan) {
    bool compiles_with_lto_option = call->has_lto_option && call->has_cuda_source;
    if (call->output > OUTPUT_UNLINKED || compiles_with_lto_option)
        return leave_alone(call, ONE_ARCHITECTURE);
    if (call->unreadable.count || strings_contain(call->symbolic, "native"))
        return leave_alone(call, NULL);
    NvccCodes codes = spelled_out(call, plan);
    Targets asked = {0};
    FOR_EACH (code, codes)
        targets_add(&asked, code->target);
    Rewrite rewrite = {.action = FORCE_REWRITE, .targets = needed_of(asked, plan)};
    if (rewrite.targets.count == asked.count)
        return leave_alone(call, "nothing to drop");
    // Without any target, nvcc would build its default one.
    if (!rewrite.targets.count)
        return leave_alone(call, "no group can use any of it");
    FOR_EACH (code, codes)
        if (targets_contain(rewrite.targets, code->target))
            strings_add_unique(&rewrite.options, option_of(*code));
    return rewrite;
}

Rewrite rewrite_decide(const NvccCall *call, const ForcePlan *plan) {
    if (call->is_query || !call->has_input)
        return (Rewrite){.action = FORCE_NOT_A_BUILD};
    if (call->has_cubin_input)
        return leave_alone(call, "its input is a finished cubin");
    if (plan->rule == FORCE_RULE_NARROW)
        return narrow(call, plan);
    return replace(call, plan);
}

bool rewrite_reaches_lower(const NvccCall *call, const Rewrite *rewrite) {
    if (rewrite->action != FORCE_REWRITE || !call->targets.count || !call->has_cuda_source)
        return false;
    return capability_compare(rewrite->targets.items[0].cc, call->targets.items[0].cc) < 0;
}

const char *rewrite_describe_call(const NvccCall *call) {
    Strings asked = targets_names(call->targets);
    FOR_EACH (word, call->symbolic)
        VEC_PUSH(asked, *word);
    FOR_EACH (word, call->unreadable)
        VEC_PUSH(asked, *word);
    if (!asked.count)
        return "nvcc's default";
    return strings_join(asked, " ");
}
