#include "build/force.h"

#include "build/environment.h"
#include "os/env.h"
#include "os/process.h"

static ForcePlan force_plan_of(const Plan *plan) {
    ForcePlan forced = {.targets = plan->targets};
    FOR_EACH (outcome, plan->outcomes)
        if (outcome_runs(outcome))
            targets_add(&forced.gpus, (Target){CODE_CUBIN, outcome->group->cc, VARIANT_PLAIN});
    return forced;
}

static void point_environment_at(const Shim *shim) {
    env_list_prepend("PATH", shim_path_folder(shim));
    // ccache in front of the stand-in sees the options before they are replaced.
    env_list_prepend("CCACHE_EXTRAFILES", shim_plan_file(shim));
    env_set(FORCE_FOLDER_VARIABLE, shim->folder);
    const char *nvcc = shim_toolkit_nvcc(shim->folder);
    environment_choose_stand_in(shim_toolkit_folder(shim), nvcc);
    // PyTorch would otherwise take the nvcc under CUDA_HOME, which on Windows is the real one.
    if (system_kind() == SYSTEM_WINDOWS && !env_get("PYTORCH_NVCC"))
        env_set("PYTORCH_NVCC", nvcc);
}

Force force_start(const Toolkit *toolkit, const Plan *plan, ForceRule rule, Diagnostics *diags) {
    Force force = {.shim = {.nvcc = toolkit->nvcc, .root = toolkit->root}};
    force.shim.plan = force_plan_of(plan);
    force.shim.plan.rule = rule;
    force.shim.plan.toolkit = toolkit->version;
    if (!shim_create(&force.shim, diags))
        return force;
    point_environment_at(&force.shim);
    force.log = call_log_start(force.shim.folder);
    if (!force.log)
        shim_report_unwritable(&force.shim, diags);
    return force;
}

void force_report_not_reached(const Toolkit *toolkit, Diagnostics *diags) {
    Diagnostic *warning =
        diag_warning(diags, "nvcc-not-reached", "nvcc was never reached, so nothing was rewritten");
    warning->fix = "if the build was up to date or cached, clean it; if it names nvcc by its full "
                   "path, give it $CUDACXX, or configure it afresh under --force";
    if (toolkit->clang)
        warning->fix =
            "--force does not reach clang: give the build the flags of `gpuarch -f clang`";
}

void force_explain_failure(const CallSummary *summary, Diagnostics *diags) {
    if (!summary->reached_lower)
        return;
    diag_warning(diags, "forced-lower",
                 "--force gave a source file an older architecture than it asked for, which may "
                 "lack a feature that it uses")
        ->fix = "--force=narrow adds no target; or leave the older GPUs out of this build";
}
