#include "read/compiles/rewrite.h"

#include "core/consumer/nvcc.h"
#include "core/model/compat.h"
#include "core/probe/toolkit/nvcc_find.h"
#include "os/path.h"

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

// The call's codes, with those that -arch=all or -arch=all-major stands for.
static NvccCodes spelled_out(const NvccCall *call, const ForcePlan *plan) {
    NvccCodes codes = {0};
    FOR_EACH (code, call->codes)
        VEC_PUSH(codes, *code);
    if (!call->symbolic.count || text_equal(call->symbolic.items[0], "native"))
        return codes;
    Toolkit toolkit = toolkit_from_table(plan->toolkit);
    ArchList list = {0};
    gencode_read_keyword(call->symbolic.items[0], &toolkit, &list);
    FOR_EACH (target, list.targets)
        VEC_PUSH(codes, (NvccCode){.target = *target, .from = target_as(*target, CODE_PTX)});
    return codes;
}

// False where the GPU can run none of the targets.
static bool find_driver_choice(Targets targets, Target gpu, Target *chosen) {
    Group group = {.cc = gpu.cc};
    Judgement judgement = compat_judge_targets(targets, (Version){0}, &group);
    *chosen = judgement.code.target;
    return judgement.verdict != VERDICT_FAILS;
}

static Targets targets_of_nvcc_codes(NvccCodes codes) {
    Targets targets = {0};
    FOR_EACH (code, codes)
        targets_add(&targets, code->target);
    return targets;
}

// The cubins that must join these targets, so that no GPU gets code with fewer features than the
// call gave it: a source may leave out a kernel's body for an older architecture.
static Targets cubins_for_gpus_that_lose(const NvccCall *call, const ForcePlan *plan,
                                         Targets targets) {
    Targets asked = targets_of_nvcc_codes(spelled_out(call, plan));
    Toolkit toolkit = toolkit_from_table(plan->toolkit);
    Targets cubins = {0};
    FOR_EACH (gpu, plan->gpus) {
        Target before;
        Target after;
        if (!find_driver_choice(asked, *gpu, &before))
            continue;
        if (find_driver_choice(targets, *gpu, &after) && after.variant >= before.variant &&
            capability_compare(after.cc, before.cc) >= 0)
            continue;
        Target cubin = target_as(before, CODE_CUBIN);
        if (!compat_target_fits(cubin, gpu->cc))
            cubin.cc = gpu->cc;
        if (toolkit_builds(&toolkit, cubin))
            targets_add(&cubins, cubin);
    }
    return cubins;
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

static Targets plan_beside(Targets kept, const ForcePlan *plan) {
    Targets merged = {0};
    targets_add_all(&merged, kept);
    FOR_EACH (planned, plan->targets)
        targets_add(&merged, give_way_to_family(*planned, kept));
    return merged;
}

// The plan, those `a` and `f` targets of the call that a GPU can use, and what a GPU would lose.
static Targets merge_with_plan(const NvccCall *call, const ForcePlan *plan) {
    Targets kept = {0};
    FOR_EACH (asked, call->targets)
        if (asked->variant != VARIANT_PLAIN && serves_a_gpu(*asked, plan))
            targets_add(&kept, *asked);
    targets_add_all(&kept, cubins_for_gpus_that_lose(call, plan, plan_beside(kept, plan)));
    return plan_beside(kept, plan);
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

// For an output that takes one target. The call keeps its own where some GPU would lose by the
// plan's lowest: by an older architecture, or by code that does not fit it.
static Rewrite replace_with_lowest(const NvccCall *call, const ForcePlan *plan, CodeKind kind) {
    Target lowest = target_as(plan->targets.items[0], kind);
    Toolkit toolkit = toolkit_from_table(plan->toolkit);
    FOR_EACH (asked, call->targets) {
        if (!names_only_targets(call) || !toolkit_builds(&toolkit, *asked))
            continue;
        FOR_EACH (gpu, plan->gpus) {
            bool loses = capability_compare(lowest.cc, asked->cc) < 0 ||
                         !compat_target_fits(lowest, gpu->cc);
            if (loses && compat_target_fits(target_as(*asked, kind), gpu->cc))
                return leave_alone(call, ONE_ARCHITECTURE);
        }
    }
    Targets targets = {0};
    targets_add(&targets, lowest);
    Rewrite rewrite = replace_with(call, targets);
    if (!rewrite.remark)
        rewrite.remark = ONE_ARCHITECTURE;
    return rewrite;
}

// A lone cubin need only suit one GPU, since a program may load one of several.
static bool names_one_useful_cubin(const NvccCall *call, const ForcePlan *plan) {
    Targets cubins = targets_of_kind(call->targets, CODE_CUBIN);
    return names_only_targets(call) && cubins.count == 1 && serves_a_gpu(cubins.items[0], plan);
}

static Rewrite replace_targets(const NvccCall *call, const ForcePlan *plan) {
    if (names_only_targets(call) && targets_are_specialised(call->targets))
        return leave_alone(call, "only a or f targets");
    if (call->output <= OUTPUT_UNLINKED)
        return replace_with(call, merge_with_plan(call, plan));
    if (call->output == OUTPUT_ONE_CUBIN && names_one_useful_cubin(call, plan))
        return leave_alone(call, ONE_ARCHITECTURE);
    return replace_with_lowest(call, plan, call->output == OUTPUT_ONE_PTX ? CODE_PTX : CODE_CUBIN);
}

// What each GPU's driver would choose, and the plan's own targets, such as its PTX for later GPUs.
static Targets needed_of(Targets asked, const ForcePlan *plan) {
    Targets needed = {0};
    FOR_EACH (gpu, plan->gpus) {
        Target chosen;
        if (find_driver_choice(asked, *gpu, &chosen))
            targets_add(&needed, chosen);
    }
    FOR_EACH (planned, plan->targets)
        if (targets_contain(asked, *planned))
            targets_add(&needed, *planned);
    return needed;
}

// It keeps the virtual architecture, since that sets __CUDA_ARCH__.
static const char *gencode_option_of(NvccCode code) {
    const char *name = target_name(code.target);
    if (code.is_lto)
        name = text_format("lto_%s", target_number(code.target));
    return text_format("-gencode=arch=%s,code=%s", target_name(code.from), name);
}

static Rewrite narrow_targets(const NvccCall *call, const ForcePlan *plan) {
    bool compiles_with_lto_option = call->has_lto_option && call->has_cuda_source;
    if (call->output > OUTPUT_UNLINKED || compiles_with_lto_option)
        return leave_alone(call, ONE_ARCHITECTURE);
    if (call->unreadable.count || strings_contain(call->symbolic, "native"))
        return leave_alone(call, NULL);
    NvccCodes codes = spelled_out(call, plan);
    Targets asked = targets_of_nvcc_codes(codes);
    Rewrite rewrite = {.action = FORCE_REWRITE, .targets = needed_of(asked, plan)};
    if (rewrite.targets.count == asked.count)
        return leave_alone(call, "nothing to drop");
    // Without any target, nvcc would build its default one.
    if (!rewrite.targets.count)
        return leave_alone(call, "no group can use any of it");
    FOR_EACH (code, codes)
        if (targets_contain(rewrite.targets, code->target))
            strings_add_unique(&rewrite.options, gencode_option_of(*code));
    return rewrite;
}

Rewrite rewrite_decide(const NvccCall *call, const ForcePlan *plan) {
    if (call->is_query || !call->has_input)
        return (Rewrite){.action = FORCE_NOT_A_BUILD};
    if (call->has_cubin_input)
        return leave_alone(call, "its input is a finished cubin");
    if (plan->rule == FORCE_RULE_NARROW)
        return narrow_targets(call, plan);
    return replace_targets(call, plan);
}

Additions rewrite_additions(const NvccCall *call, const Rewrite *rewrite, const ForcePlan *plan) {
    Additions additions = {0};
    if (rewrite->action != FORCE_REWRITE || !call->has_cuda_source)
        return additions;
    Targets asked = targets_of_nvcc_codes(spelled_out(call, plan));
    FOR_EACH (target, rewrite->targets) {
        if (targets_contain(asked, target_as(*target, CODE_CUBIN)) ||
            targets_contain(asked, target_as(*target, CODE_PTX)))
            continue;
        targets_add(&additions.targets, *target);
        if (asked.count && capability_compare(target->cc, asked.items[0].cc) < 0)
            targets_add(&additions.lower, *target);
    }
    return additions;
}

const char *rewrite_describe_call(const NvccCall *call) {
    Strings asked = targets_names(call->targets);
    strings_add_all(&asked, call->symbolic);
    strings_add_all(&asked, call->unreadable);
    if (!asked.count)
        return "nvcc's default";
    return strings_join(asked, " ");
}

enum {
    STAND_IN_NVCC,
    STAND_IN_ROOT,
    STAND_IN_TARGETS,
    STAND_IN_GPUS,
    STAND_IN_RULE,
    STAND_IN_TOOLKIT,
    STAND_IN_FIELD_COUNT
};

static const char *const FORCE_RULE_NAMES[] = {
    [FORCE_RULE_REPLACE] = "replace",
    [FORCE_RULE_NARROW] = "narrow",
};

Buffer stand_in_record(const StandIn *stand_in) {
    const char *fields[STAND_IN_FIELD_COUNT] = {
        [STAND_IN_NVCC] = stand_in->nvcc,
        [STAND_IN_ROOT] = stand_in->root,
        [STAND_IN_TARGETS] = targets_text(stand_in->plan.targets),
        [STAND_IN_GPUS] = targets_text(stand_in->plan.gpus),
        [STAND_IN_RULE] = FORCE_RULE_NAMES[stand_in->plan.rule],
        [STAND_IN_TOOLKIT] = version_text(stand_in->plan.toolkit),
    };
    Buffer record = {0};
    for (size_t i = 0; i < STAND_IN_FIELD_COUNT; i++)
        buffer_add_bytes(&record, fields[i], strlen(fields[i]) + 1);
    return record;
}

bool stand_in_load(const char *folder, StandIn *stand_in) {
    Strings fields = stand_in_fields(folder);
    if (fields.count != STAND_IN_FIELD_COUNT)
        return false;
    *stand_in = (StandIn){
        .folder = folder,
        .nvcc = fields.items[STAND_IN_NVCC],
        .root = fields.items[STAND_IN_ROOT],
        .plan.targets = targets_from_text(fields.items[STAND_IN_TARGETS]),
        .plan.gpus = targets_from_text(fields.items[STAND_IN_GPUS]),
        .plan.toolkit = version_of(fields.items[STAND_IN_TOOLKIT]),
    };
    if (text_equal(fields.items[STAND_IN_RULE], FORCE_RULE_NAMES[FORCE_RULE_NARROW]))
        stand_in->plan.rule = FORCE_RULE_NARROW;
    return stand_in->plan.targets.count > 0;
}

bool stand_in_load_for_nvcc(const char *nvcc, StandIn *stand_in) {
    return stand_in_load(path_parent(path_parent(nvcc)), stand_in);
}
