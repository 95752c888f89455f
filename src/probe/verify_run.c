// --verify run: builds the test kernel from the plan's targets, and launches it.
#include "base/arena.h"
#include "probe/launch.h"
#include "probe/nvrtc.h"
#include "probe/verify.h"

// __CUDA_ARCH__ is ten times the number in a target's name.
enum { LAUNCH_SECONDS = 60, CUDA_ARCH_SCALE = 10 };

// The test kernel as it is to be built for the GPUs of one capability.
typedef struct {
    const Group *group;
    NvrtcJob job;
} Trial;

typedef VEC(Trial) Trials;

static bool has_trial(Trials trials, Capability cc) {
    FOR_EACH (trial, trials)
        if (capability_compare(trial->group->cc, cc) == 0)
            return true;
    return false;
}

// A visible GPU that the plan does not serve has had its warning from reconciliation.
static Trials plan_trials(const Request *request, const Plan *plan, Fleet local) {
    Trials trials = {0};
    FOR_EACH (group, local) {
        Outcome outcome = outcome_of_targets(plan->targets, request->toolkit.version, group);
        if (has_trial(trials, group->cc) || outcome.judgement.obstacle == OBSTACLE_NO_CODE)
            continue;
        NvrtcJob job = verify_probe_job(request);
        job.target = outcome.judgement.code.target;
        VEC_PUSH(trials, (Trial){group, job});
    }
    return trials;
}

static bool build_images(Trials trials, LaunchImages *images, Diagnostics *diags) {
    Child *children = arena_array(trials.count, sizeof *children);
    for (size_t t = 0; t < trials.count; t++)
        children[t] = nvrtc_child(&trials.items[t].job);
    children_run(children, trials.count, NVRTC_SECONDS);
    for (size_t t = 0; t < trials.count; t++) {
        NvrtcResult result = nvrtc_result(&children[t]);
        if (result.end != NVRTC_COMPILED) {
            diag_error(diags, STATUS_MACHINE, "nvrtc-failed",
                       "--verify run has no kernel to launch: NVRTC %s", text_excerpt(result.text))
                ->fix = "install this toolkit's cuda-nvrtc package";
            return false;
        }
        VEC_PUSH(*images, (LaunchImage){trials.items[t].group->cc, result.text, result.size});
    }
    return true;
}

static bool check_launch(const Trial *trial, const Launch *launch, Diagnostics *diags) {
    Target target = trial->job.target;
    const char *gpu = group_describe(trial->group);
    int expected = capability_number(target.cc) * CUDA_ARCH_SCALE;
    if (*launch->error) {
        diag_error(diags, STATUS_UNSERVED, "run-failed", "GPU %d, %s, could not run %s: %s",
                   launch->gpu, gpu, target_name(target), launch->error)
            ->fix = "`gpuarch doctor` compares the driver with the toolkit";
        return false;
    }
    if (launch->architecture != expected) {
        diag_error(diags, STATUS_UNSERVED, "run-failed",
                   "GPU %d, %s, ran __CUDA_ARCH__ %d from %s, not %d", launch->gpu, gpu,
                   launch->architecture, target_name(target), expected);
        return false;
    }
    return true;
}

// Returns whether the kernel was launched, and ran rightly every time.
static bool check_trial(Trials trials, size_t index, const LaunchReport *report,
                        Diagnostics *diags) {
    const Trial *trial = &trials.items[index];
    size_t launches = 0;
    size_t passes = 0;
    FOR_EACH (launch, report->launches) {
        if (launch->image != index)
            continue;
        launches++;
        if (check_launch(trial, launch, diags))
            passes++;
    }
    if (!launches) {
        diag_error(diags, STATUS_MACHINE, "run-failed",
                   "the CUDA driver does not offer %s to launch on", group_describe(trial->group))
            ->detail = report->refusal;
        return false;
    }
    return passes == launches;
}

static void check_runtime_starts(const Toolkit *toolkit, Diagnostics *diags) {
    ProbeStatus runtime = cudart_start(toolkit, LAUNCH_SECONDS);
    if (runtime.state == PROBE_OK)
        return;
    if (runtime.state == PROBE_NO_LIBRARY) {
        diag_warning(diags, "runtime-unchecked", "whether the runtime starts is unchecked: it %s",
                     runtime.detail);
        return;
    }
    Status status = STATUS_MACHINE;
    if (runtime.state == PROBE_OLD_DRIVER)
        status = STATUS_UNSERVED;
    diag_error(diags, status, "runtime-failed", "the runtime of %s %s", toolkit_name(toolkit),
               runtime.detail)
        ->fix = text_format("it needs %s", release_driver_to_start(toolkit->version));
}

void verify_run(const Request *request, Plan *plan, const LocalGpus *gpus, Diagnostics *diags) {
    Trials trials = plan_trials(request, plan, gpus_fleet(gpus));
    if (!trials.count) {
        gpus_report_none(gpus, "--verify run needs a visible GPU that the plan serves",
                         "run it on a node of the fleet, or use --verify compile", diags);
        return;
    }
    LaunchImages images = {0};
    if (!build_images(trials, &images, diags))
        return;
    LaunchReport report = launch_images(images, LAUNCH_SECONDS);
    if (report.failure) {
        diag_error(diags, STATUS_MACHINE, "run-failed", "the CUDA driver %s", report.failure)->fix =
            "see whether nvidia-smi works";
        return;
    }
    for (size_t t = 0; t < trials.count; t++)
        if (check_trial(trials, t, &report, diags))
            targets_add(&plan->ran, trials.items[t].job.target);
    check_runtime_starts(&request->toolkit, diags);
}
