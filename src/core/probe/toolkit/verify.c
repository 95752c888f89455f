#include "core/probe/toolkit/verify.h"

#include "base/arena.h"
#include "base/embedded.h"
#include "core/consumer/nvcc.h"
#include "core/probe/gpus/launch.h"
#include "core/probe/system.h"
#include "core/probe/toolkit/nvcc.h"
#include "core/probe/toolkit/nvcc_compile.h"
#include "os/file.h"
#include "os/process.h"

enum { LARGEST_KERNEL = 16 << 20, LOG_LINES = 12, NVCC_PROBE_SECONDS = 120 };

// __CUDA_ARCH__ is ten times the number in a target's name.
enum { LAUNCH_SECONDS = 60, CUDA_ARCH_SCALE = 10 };

// What one compiler made of the code, for each target.
typedef struct {
    const char *compiler;
    const NvrtcResult *results;
} Attempt;

// The test kernel and the probe of each required feature, still without a target.
static NvrtcJob verify_probe_job(const Request *request) {
    Buffer source = {0};
    buffer_add(&source, embedded_text("kernels/probe.cu"));
    FOR_EACH (feature, request->policy.required)
        buffer_printf(&source, "#line 1 \"%s.cu\"\n%s", feature->name, feature_probe(feature));
    NvrtcJob job = nvrtc_job_for(&request->toolkit);
    job.name = "probe.cu";
    job.source = source.data;
    job.is_probe = true;
    return job;
}

// Makes one child for each target. The array has room for one more, which the caller may add.
static Child *compile_children(NvrtcJob job, Targets targets) {
    Child *children = arena_array(targets.count + 1, sizeof *children);
    for (size_t i = 0; i < targets.count; i++) {
        job.target = targets.items[i];
        children[i] = nvrtc_child(&job);
    }
    return children;
}

static Attempt attempt_of_nvrtc(const Child *children, size_t count) {
    NvrtcResult *results = arena_array(count, sizeof *results);
    for (size_t i = 0; i < count; i++)
        results[i] = nvrtc_result(&children[i]);
    return (Attempt){"NVRTC", results};
}

static bool lacked_nvrtc(Attempt attempt, Targets cubins) {
    return cubins.count && attempt.results[0].end == NVRTC_UNUSABLE;
}

static const char *log_start(const char *log) {
    Strings lines = text_words(log, "\r\n");
    Strings shown = {0};
    FOR_EACH (line, lines)
        if (shown.count < LOG_LINES && !text_starts(*line, NVCC_STEP_MARK))
            VEC_PUSH(shown, text_excerpt(*line));
    return strings_join(shown, "\n");
}

static void report_faulty(const char *compiler, NvrtcResult result, Diagnostics *diags) {
    const char *code = text_format("%s-failed", text_lower(compiler));
    Diagnostic *error = diag_add(diags, code, "%s %s", compiler, result.text);
    error->fix = "reinstall the toolkit, or go without it: --verify none";
}

static void report_unverified(NvrtcResult result, Diagnostics *diags) {
    Diagnostic *warning =
        diag_add(diags, "unverified",
                 "the flags are unverified: NVRTC %s, and nvcc cannot compile here", result.text);
    warning->fix = "install this toolkit's cuda-nvrtc package, or pass --verify none";
}

static Child dry_run_child(const char *nvcc, Targets targets) {
    Strings command = nvcc_command(nvcc);
    strings_add_all(&command, gencode_words(targets));
    strings_add_all(&command, command_of("--dryrun", "-c", NVCC_DRY_RUN_INPUT, NULL));
    return (Child){.command = command};
}

// A dry run also fails without a host compiler, which is no fault of the list. A second one, with
// no list, tells the two apart.
static bool check_dry_run(const char *nvcc, const Child *with_list, Diagnostics *diags) {
    if (child_succeeded(with_list))
        return true;
    Diagnostic *entry;
    if (with_list->end != CHILD_EXITED) {
        entry = diag_add(diags, "nvcc-failed", "%s %s", nvcc, child_failure(with_list));
        entry->fix = "name a working nvcc with --nvcc";
        return false;
    }
    // Outside Visual Studio's own prompt this is the usual state of Windows, and no fault.
    if (system_kind() == SYSTEM_WINDOWS && strstr(buffer_text(&with_list->output), "'cl.exe'")) {
        diag_add(diags, "list-unchecked/no-cl",
                 "cl.exe is not on PATH, so nvcc has not read the list");
        return false;
    }
    Child bare = dry_run_child(nvcc, (Targets){0});
    children_run(&bare, 1, NVCC_SECONDS);
    if (child_succeeded(&bare))
        entry = diag_add(diags, "list-rejected", "nvcc rejects these targets together");
    else
        entry = diag_add(diags, "list-unchecked",
                         "nvcc cannot compile anything here, so it has not accepted the list");
    entry->detail = log_start(buffer_text(&with_list->output));
    entry->fix = "`gpuarch doctor` checks the host compiler and NVCC_APPEND_FLAGS";
    return false;
}

// The cache key for nvcc's part of the verification, which holds all that the result depends on.
static const char *nvcc_key(const Toolkit *toolkit, const char *source, Targets listed,
                            Targets compiled) {
    static const char *const variables[] = {"NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS", "NVCC_CCBIN",
                                            "CUDAHOSTCXX"};
    Buffer key = {0};
    buffer_printf(&key, "verified\n%s\n%s\n%s\n%s\n", version_text(toolkit->version),
                  targets_text(listed), targets_text(compiled), source);
    const char *files[] = {toolkit->nvcc, nvcc_under(toolkit->root),
                           path_join(toolkit->root, "bin/nvcc.profile")};
    for (size_t i = 0; i < COUNT_OF(files); i++)
        buffer_printf(&key, "%s\n", file_stamp(files[i]));
    for (size_t i = 0; i < COUNT_OF(variables); i++)
        buffer_printf(&key, "%s\n", text_or(env_get(variables[i]), ""));
    return key.data;
}

// The same for NVRTC's part. It is NULL when the loader chooses the library, since that choice
// cannot be foreseen.
static const char *nvrtc_key(const char *key_of_nvcc, const NvrtcJob *job, Version version) {
    if (!path_is_absolute(job->library))
        return NULL;
    return text_format("%s%s\n%s\n", key_of_nvcc, file_stamp(job->library),
                       file_stamp(system_nvrtc_builtins(job->library, version)));
}

static void mark_compiled(Plan *plan, Target cubin) {
    FOR_EACH (target, plan->targets)
        if (target_compare(target_as(*target, CODE_CUBIN), cubin) == 0)
            targets_add(&plan->compiled, *target);
}

// Returns whether every target compiled. A fault of NVRTC itself is reported once.
static bool read_probe_results(Attempt attempt, Targets cubins, Plan *plan, Diagnostics *diags) {
    bool all_compiled = true;
    for (size_t i = 0; i < cubins.count; i++) {
        NvrtcResult result = attempt.results[i];
        if (result.end == NVRTC_FAULTY) {
            report_faulty(attempt.compiler, result, diags);
            return false;
        }
        if (result.end == NVRTC_UNUSABLE) {
            report_unverified(result, diags);
            return false;
        }
        if (result.end == NVRTC_COMPILED) {
            mark_compiled(plan, cubins.items[i]);
            continue;
        }
        Diagnostic *error =
            diag_add(diags, "target-rejected", "%s cannot compile the test kernel for %s",
                     attempt.compiler, target_name(cubins.items[i]));
        error->detail = log_start(result.text);
        all_compiled = false;
    }
    return all_compiled;
}

static void verify_with_toolkit(const Request *request, Plan *plan, Targets also,
                                Diagnostics *diags) {
    const Toolkit *toolkit = &request->toolkit;
    // A cubin is built through its PTX, so one compile proves both.
    Targets cubins = targets_as(plan->targets, CODE_CUBIN);
    targets_add_all(&cubins, targets_as(also, CODE_CUBIN));
    NvrtcJob job = verify_probe_job(request);
    const char *key_of_nvcc = nvcc_key(toolkit, job.source, plan->targets, cubins);
    const char *key = nvrtc_key(key_of_nvcc, &job, toolkit->version);
    if ((key && cache_get(key)) || cache_get(key_of_nvcc)) {
        plan->compiled = plan->targets;
        return;
    }
    Child *children = compile_children(job, cubins);
    Child *dry_run = &children[cubins.count];
    *dry_run = dry_run_child(toolkit->nvcc, plan->targets);
    children_run(children, cubins.count + 1, NVRTC_SECONDS);

    Attempt attempt = attempt_of_nvrtc(children, cubins.count);
    if (lacked_nvrtc(attempt, cubins) && child_succeeded(dry_run)) {
        const NvrtcResult *results =
            nvcc_compile_text(toolkit->nvcc, job.source, cubins, NVCC_PROBE_SECONDS);
        if (results) {
            attempt = (Attempt){"nvcc", results};
            key = key_of_nvcc;
        }
    }
    bool all_compiled = read_probe_results(attempt, cubins, plan, diags);
    if (diag_status(diags) == STATUS_MACHINE)
        return;
    bool list_accepted = check_dry_run(toolkit->nvcc, dry_run, diags);
    if (key && all_compiled && list_accepted)
        cache_put(key, "");
}

static void verify_with_clang(const Toolkit *toolkit, Plan *plan, Diagnostics *diags) {
    const char *complaint = clang_why_unusable(toolkit, plan->targets.items[0]);
    if (!complaint)
        return;
    plan->compiled = (Targets){0};
    Diagnostic *warning =
        diag_add(diags, "unverified", "the flags are unverified: %s cannot compile here",
                 toolkit_name(toolkit));
    warning->detail = complaint;
    warning->fix = "use a newer clang, or name a toolkit that it supports, with cuRAND's headers, "
                   "in CUDAToolkit_ROOT";
}

void verify_compile(const Request *request, Plan *plan, Targets also, Diagnostics *diags) {
    verify_with_toolkit(request, plan, also, diags);
    if (request->toolkit.clang && plan->compiled.count)
        verify_with_clang(&request->toolkit, plan, diags);
}

static Strings kernel_options(const Toolkit *toolkit, const char *path, Strings given) {
    Strings options = {0};
    VEC_PUSH(options, text_format("-I%s", path_parent(path)));
    strings_add_all(&options, given);
    Strings includes = system_toolkit_includes(toolkit);
    FOR_EACH (folder, includes)
        VEC_PUSH(options, text_format("-I%s", *folder));
    return options;
}

static void report_rejected_kernel(const char *path, Target target, const char *log,
                                   Diagnostics *diags) {
    Diagnostic *error =
        diag_add(diags, "kernel-rejected", "%s does not compile for %s", path, target_name(target));
    error->detail = nvcc_first_error(log);
    if (strstr(log, " open source file"))
        error->fix = "add its folder with -I; NVRTC has the toolkit's headers, but not the host's";
    else if (strstr(log, "No such file"))
        error->fix = "add its folder with -I";
    else
        error->fix = "guard that code with __CUDA_ARCH__, or state what it needs with --require";
}

void verify_user_kernel(const Request *request, const Plan *plan, const char *path, Strings options,
                        Diagnostics *diags) {
    Buffer source = {0};
    if (!file_read(path, LARGEST_KERNEL, &source)) {
        diag_bad_input(diags, path, text_format("cannot read the kernel: %s", os_error_text()),
                       "check the path after --kernel");
        return;
    }
    NvrtcJob job = nvrtc_job_for(&request->toolkit);
    job.name = path;
    job.source = buffer_text(&source);
    job.options = kernel_options(&request->toolkit, path, options);

    Targets cubins = targets_as(plan->targets, CODE_CUBIN);
    Child *children = compile_children(job, cubins);
    children_run(children, cubins.count, USER_KERNEL_SECONDS);
    Attempt attempt = attempt_of_nvrtc(children, cubins.count);
    if (lacked_nvrtc(attempt, cubins)) {
        const NvrtcResult *results =
            nvcc_compile_file(request->toolkit.nvcc, path, options, cubins, USER_KERNEL_SECONDS);
        if (results)
            attempt = (Attempt){"nvcc", results};
    }
    for (size_t i = 0; i < cubins.count; i++) {
        NvrtcResult result = attempt.results[i];
        if (result.end == NVRTC_FAULTY) {
            report_faulty(attempt.compiler, result, diags);
            return;
        }
        if (result.end == NVRTC_UNUSABLE) {
            Diagnostic *error = diag_add(
                diags, "nvrtc-failed",
                "--kernel needs an nvcc that can compile, or NVRTC, which %s", result.text);
            error->fix = "install this toolkit's cuda-nvrtc package";
            return;
        }
        if (result.end == NVRTC_REJECTED)
            report_rejected_kernel(path, cubins.items[i], result.text, diags);
    }
}

// --verify run: builds the test kernel from the plan's targets, and launches it.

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

// A visible GPU that the plan does not serve is passed over, since request_reconcile() has warned
// of it.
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
            diag_add(diags, "nvrtc-failed", "--verify run has no kernel to launch: NVRTC %s",
                     text_excerpt(result.text))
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
        diag_add(diags, "run-failed", "GPU %d, %s, could not run %s: %s", launch->gpu, gpu,
                 target_name(target), launch->error)
            ->fix = "`gpuarch doctor` compares the driver with the toolkit";
        return false;
    }
    if (launch->architecture != expected) {
        diag_add(diags, "run-failed", "GPU %d, %s, ran __CUDA_ARCH__ %d from %s, not %d",
                 launch->gpu, gpu, launch->architecture, target_name(target), expected);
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
        diag_add(diags, "run-failed/machine", "the CUDA driver does not offer %s to launch on",
                 group_describe(trial->group))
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
        diag_add(diags, "runtime-unchecked", "whether the runtime starts is unchecked: it %s",
                 runtime.detail);
        return;
    }
    const char *about = runtime.state == PROBE_OLD_DRIVER ? NULL : "machine";
    diag_add_about(diags, "runtime-failed", about, "the runtime of %s %s", toolkit_name(toolkit),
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
        diag_add(diags, "run-failed/machine", "the CUDA driver %s", report.failure)->fix =
            "see whether nvidia-smi works";
        return;
    }
    for (size_t t = 0; t < trials.count; t++)
        if (check_trial(trials, t, &report, diags))
            targets_add(&plan->ran, trials.items[t].job.target);
    check_runtime_starts(&request->toolkit, diags);
}
