#include "commands/exec/force/force.h"

#include "commands/exec/advice.h"
#include "commands/exec/named_nvcc.h"
#include "core/probe/toolkit/nvcc_find.h"
#include "os/file.h"

static void point_environment_at(const StandIn *stand_in) {
    env_list_prepend("PATH", stand_in_path_folder(stand_in));
    // ccache in front of the stand-in sees the options before they are replaced.
    env_list_prepend("CCACHE_EXTRAFILES", stand_in_plan_file(stand_in->folder));
    env_set(FORCE_FOLDER_VARIABLE, stand_in->folder);
    const char *nvcc = nvcc_under(stand_in->folder);
    const char *home = stand_in_toolkit_folder(stand_in);
    stand_in_set_variables(home, nvcc);
    // PyTorch would otherwise take the nvcc under CUDA_HOME.
    if (!text_equal(home, stand_in->folder) && !env_get("PYTORCH_NVCC"))
        env_set("PYTORCH_NVCC", nvcc);
}

void force_start(ExecRun *build, Diagnostics *diags) {
    const Toolkit *toolkit = &build->request->toolkit;
    StandIn *stand_in = &build->stand_in;
    *stand_in = (StandIn){.nvcc = toolkit->nvcc, .root = toolkit->root};
    stand_in->plan = (ForcePlan){.targets = build->plan->targets, .toolkit = toolkit->version};
    if (build->options->force == FORCE_NARROW)
        stand_in->plan.rule = FORCE_RULE_NARROW;
    FOR_EACH (outcome, build->plan->outcomes)
        if (outcome_runs(outcome))
            targets_add(&stand_in->plan.gpus, (Target){CODE_CUBIN, outcome->group->cc});
    if (!stand_in_create(stand_in, diags))
        return;
    point_environment_at(stand_in);
    build->command = named_nvcc_replace(build->command, build->line->steps, stand_in);
    build->call_log = calls_start_log(stand_in);
    if (!build->call_log)
        stand_in_report_unwritable(stand_in, diags);
}

// Whether the build has files that may hold code from an earlier run.
static bool has_files_beyond(Strings outputs, Strings files) {
    FOR_EACH (path, files)
        if (!strings_contain(outputs, text_or(path_real(*path), *path)))
            return true;
    return false;
}

static void report_not_reached(const Toolkit *toolkit, Diagnostics *diags) {
    const char *cause = "the build was up to date or cached, or names nvcc by its full path";
    if (toolkit->clang)
        cause = "--force does not reach clang, whose flags `gpuarch -f clang` gives";
    diag_add(diags, "nvcc-not-reached", "nvcc was never reached, so nothing was rewritten: %s",
             cause);
}

void force_finish(ExecRun *build, Strings files, Diagnostics *diags) {
    build->forced = calls_finish_log(build->call_log);
    Additions *added = &build->forced.additions;
    Strings folders = {0};
    FOR_EACH (step, build->line->steps)
        strings_add_unique(&folders, step->folder);
    if (has_files_beyond(build->forced.outputs, files))
        calls_recall(&build->stand_in, folders, added);
    shipped_files_unmask(build, files, diags);
    if (added->lower.count)
        diag_add(diags, "forced-lower",
                 "--force added %s below what the build asked for; the project's own macros and "
                 "its choice of sources still follow its list",
                 targets_text(added->lower));
    if (build->options->no_check && !build->forced.was_reached)
        report_not_reached(&build->request->toolkit, diags);
}

void force_finish_failed(ExecRun *build, Diagnostics *diags) {
    build->forced = calls_finish_log(build->call_log);
    Targets lower = build->forced.additions.lower;
    if (!lower.count)
        return;
    Outcomes newer = {0};
    FOR_EACH (outcome, build->plan->outcomes)
        if (!targets_contain(lower, outcome->judgement.code.target))
            VEC_PUSH(newer, *outcome);
    diag_add(diags, "forced-lower",
             "--force added %s below what the build asked for; the source may need a newer GPU, "
             "and --force=narrow adds no target",
             targets_text(lower))
        ->fix = advice_line_selecting(build->options, build->request, newer, VERDICT_JIT);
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

void force_judge_kernels(const Additions *added, const CodeFile *file, Outcome *outcome) {
    static const char *const states[] = {
        [KERNEL_EMPTY] = "is empty",
        [KERNEL_TRAPS] = "traps",
        [KERNEL_ABSENT] = "is absent",
    };
    const FlawedKernel *kernel = find_spoiled_kernel(added, file, outcome->group);
    if (!kernel || outcome->judgement.verdict >= VERDICT_PARTIAL)
        return;
    outcome->judgement.verdict = VERDICT_PARTIAL;
    outcome->why =
        text_format("a kernel %s in %s, which --force added, so the source is not "
                    "written for this GPU: %s",
                    states[kernel->flaw], target_name(kernel->target), text_excerpt(kernel->name));
    outcome->fix = NULL;
}
