#include "build/force.h"

#include "os/env.h"
#include "os/path.h"

static ForcePlan force_plan_of(const Plan *plan) {
    ForcePlan forced = {.targets = plan->targets};
    FOR_EACH (outcome, plan->outcomes)
        if (outcome_runs(outcome))
            targets_add(&forced.gpus, (Target){CODE_CUBIN, outcome->group->cc, VARIANT_PLAIN});
    return forced;
}

// CMake allows options after the program.
static void point_cudacxx_at(const char *nvcc) {
    const char *inherited = env_get("CUDACXX");
    const char *options = "";
    if (inherited && !path_exists(inherited))
        options = inherited + strcspn(inherited, " ");
    env_set("CUDACXX", text_format("%s%s", nvcc, options));
}

// This one outranks CUDA_HOME, and is how PyTorch is told to put ccache in front.
static void point_pytorch_nvcc_at(const char *nvcc) {
    const char *inherited = env_get("PYTORCH_NVCC");
    if (!inherited)
        return;
    const char *launcher = "";
    const char *last_blank = strrchr(inherited, ' ');
    if (last_blank)
        launcher = text_slice(inherited, (size_t)(last_blank + 1 - inherited));
    env_set("PYTORCH_NVCC", text_format("%s%s", launcher, nvcc));
}

static void point_environment_at(const Shim *shim) {
    const char *nvcc = shim_toolkit_nvcc(shim->folder);
    env_list_prepend("PATH", shim_path_folder(shim));
    // ccache in front of the stand-in sees the options before they are replaced.
    env_list_prepend("CCACHE_EXTRAFILES", shim_plan_file(shim));
    env_set("CUDA_HOME", shim->folder);
    env_set("CUDA_PATH", shim->folder);
    env_set("NVCC", nvcc);
    env_set(FORCE_FOLDER_VARIABLE, shim->folder);
    point_cudacxx_at(nvcc);
    point_pytorch_nvcc_at(nvcc);
}

Force force_start(const Toolkit *toolkit, const Plan *plan, Diagnostics *diags) {
    Force force = {.shim = {.nvcc = toolkit->nvcc, .root = toolkit->root}};
    force.shim.plan = force_plan_of(plan);
    if (!shim_create(&force.shim, diags))
        return force;
    point_environment_at(&force.shim);
    force.log = call_log_start(force.shim.folder);
    if (!force.log)
        diag_error(diags, STATUS_MACHINE, "no-cache-folder", "cannot write to %s: %s",
                   force.shim.folder, os_error_text())
            ->fix = "set GPUARCH_CACHE_DIR to a folder that can be written";
    return force;
}

CallSummary force_finish(const Force *force, Diagnostics *diags) {
    CallSummary summary = call_log_finish(force->log);
    if (!summary.calls)
        diag_warning(diags, "nvcc-not-reached", "nvcc was never reached, so nothing was rewritten")
            ->fix = "if the build was up to date or cached, clean it; if it names nvcc by its full "
                    "path, give it $CUDACXX, or configure it afresh under --force; `gpuarch check` "
                    "shows what it holds";
    return summary;
}
