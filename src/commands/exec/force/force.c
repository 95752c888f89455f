#include "commands/exec/force/force.h"

#include "commands/exec/environment.h"
#include "commands/exec/force/calls.h"
#include "commands/exec/force/shipped.h"
#include "core/probe/toolkit/nvcc_find.h"
#include "os/file.h"

static ForcePlan force_plan_of(const Toolkit *toolkit, const Plan *plan, ForceRule rule) {
    ForcePlan forced = {.targets = plan->targets, .rule = rule, .toolkit = toolkit->version};
    FOR_EACH (outcome, plan->outcomes)
        if (outcome_runs(outcome))
            targets_add(&forced.gpus, (Target){CODE_CUBIN, outcome->group->cc, VARIANT_PLAIN});
    return forced;
}

static void point_environment_at(const StandIn *stand_in) {
    env_list_prepend("PATH", stand_in_path_folder(stand_in));
    // ccache in front of the stand-in sees the options before they are replaced.
    env_list_prepend("CCACHE_EXTRAFILES", stand_in_plan_file(stand_in->folder));
    env_set(FORCE_FOLDER_VARIABLE, stand_in->folder);
    const char *nvcc = toolkit_nvcc_in(stand_in->folder);
    const char *home = stand_in_toolkit_folder(stand_in);
    environment_choose_stand_in(home, nvcc);
    // PyTorch would otherwise take the nvcc under CUDA_HOME.
    if (!text_equal(home, stand_in->folder) && !env_get("PYTORCH_NVCC"))
        env_set("PYTORCH_NVCC", nvcc);
}

Force force_start(const Toolkit *toolkit, const Plan *plan, ForceRule rule, Diagnostics *diags) {
    Force force = {.stand_in = {.nvcc = toolkit->nvcc, .root = toolkit->root}};
    force.stand_in.plan = force_plan_of(toolkit, plan, rule);
    if (!stand_in_create(&force.stand_in, diags))
        return force;
    point_environment_at(&force.stand_in);
    force.log = calls_start_log(&force.stand_in);
    if (!force.log)
        stand_in_report_unwritable(&force.stand_in, diags);
    force.started = file_clock_mark();
    return force;
}

// Whether the build has files that may hold code from an earlier run.
static bool has_files_beyond(Strings outputs, const ForcedBuild *build) {
    FOR_EACH (path, build->files)
        if (!strings_contain(outputs, text_or(path_real(*path), *path)))
            return true;
    return false;
}

static void report_lower_targets(Targets lower, bool failed, Diagnostics *diags) {
    if (!lower.count)
        return;
    const char *danger = "the project's own macros and its choice of sources still follow its list";
    if (failed)
        danger = "the source may need a newer GPU, and --force=narrow adds no target";
    diag_add(diags, "forced-lower", "--force added %s below what the build asked for; %s",
             targets_text(lower), danger);
}

ForceResult force_finish(const Force *force, const ForcedBuild *build, Diagnostics *diags) {
    ForcedCalls calls = calls_finish_log(force->log);
    if (!build->failed) {
        if (has_files_beyond(calls.outputs, build))
            calls_recall(&force->stand_in, build->folders, &calls.additions);
        shipped_files_unmask(force, build, diags);
    }
    report_lower_targets(calls.additions.lower, build->failed, diags);
    return (ForceResult){calls.was_reached, calls.summary, calls.additions};
}

// A kernel that has a body in no target may have had one in a target that --force dropped, which
// is likely only where that target was newer. NULL when there is no such kernel.
static const FlawedKernel *find_spoiled_kernel(const Additions *added, const CodeFile *file,
                                               const Group *group) {
    FlawedKernels flawed = code_file_flawed_kernels(file, group);
    FOR_EACH (kernel, flawed)
        if (targets_contain(added->targets, kernel->target))
            return kernel;
    FlawedKernels bodiless = code_file_bodiless_kernels(file, group);
    FOR_EACH (kernel, bodiless)
        if (targets_contain(added->lower, kernel->target) && !kernel_is_meant_to_idle(kernel))
            return kernel;
    return NULL;
}

void force_judge_kernels(const ForceResult *result, const CodeFile *file, Outcome *outcome) {
    static const char *const states[] = {
        [KERNEL_EMPTY] = "is empty",
        [KERNEL_TRAPS] = "traps",
        [KERNEL_ABSENT] = "is absent",
    };
    const FlawedKernel *kernel = find_spoiled_kernel(&result->added, file, outcome->group);
    if (!kernel || outcome->judgement.verdict >= VERDICT_PARTIAL)
        return;
    outcome->judgement.verdict = VERDICT_PARTIAL;
    outcome->why =
        text_format("a kernel %s in %s, which --force added, so the source is not "
                    "written for this GPU: %s",
                    states[kernel->flaw], target_name(kernel->target), text_excerpt(kernel->name));
    outcome->fix = NULL;
}

void force_report_not_reached(const Toolkit *toolkit, Diagnostics *diags) {
    const char *cause = "the build was up to date or cached, or names nvcc by its full path";
    if (toolkit->clang)
        cause = "--force does not reach clang, whose flags `gpuarch -f clang` gives";
    diag_add(diags, "nvcc-not-reached", "nvcc was never reached, so nothing was rewritten: %s",
             cause);
}
