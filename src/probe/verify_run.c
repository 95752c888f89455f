#include "base/arena.h"
#include "os/library.h"
#include "probe/cuda_abi.h"
#include "probe/nvrtc.h"
#include "probe/system.h"
#include "probe/verify.h"

enum { LAUNCH_SECONDS = 60 };

typedef struct {
    DRIVER_FUNCTIONS(LIBRARY_FIELD)
} CudaDriver;

// The test kernel as built for the GPUs of one capability.
typedef struct {
    const Group *group;
    NvrtcJob job;
    const char *image;
} Trial;

typedef VEC(Trial) Trials;

static const char *error_name(const CudaDriver *api, int code) {
    const char *name = NULL;
    if (api->cuGetErrorName)
        api->cuGetErrorName(code, &name);
    return text_format("%s (%d)", text_excerpt(name ? name : "error"), code);
}

static int launch(const CudaDriver *api, int device, const char *image, int *architecture) {
    void *context = NULL, *module = NULL, *kernel = NULL;
    unsigned long long result = 0;
    void *arguments[] = {&result};
    int code = api->cuDevicePrimaryCtxRetain(&context, device);
    code = code ? code : api->cuCtxSetCurrent(context);
    code = code ? code : api->cuModuleLoadData(&module, image);
    code = code ? code : api->cuModuleGetFunction(&kernel, module, "gpuarch_probe");
    code = code ? code : api->cuMemAlloc_v2(&result, sizeof *architecture);
    code = code ? code : api->cuLaunchKernel(kernel, 1, 1, 1, 1, 1, 1, 0, NULL, arguments, NULL);
    return code ? code : api->cuMemcpyDtoH_v2(architecture, result, sizeof *architecture);
}

// Replies with a line for each launch: the trial, the GPU, and the architecture that ran or the
// error. A line without tabs says why the driver would not start.
static void launch_all(const void *argument, Buffer *reply) {
    const Trials *trials = argument;
    CudaDriver functions, *api = &functions;
    const LibrarySymbol symbols[] = {DRIVER_FUNCTIONS(LIBRARY_SYMBOL)};
    const char *error = NULL;
    void *library = system_open_driver_library("libcuda.so.1", &error);
    const char *missing = library ? library_bind(library, symbols, COUNT_OF(symbols)) : NULL;
    if (!library || missing) {
        buffer_printf(reply, "%s%s", missing ? "it lacks the symbol " : "",
                      missing ? missing : error);
        return;
    }
    int count = 0, code = api->cuInit(0);
    if (code || (code = api->cuDeviceGetCount(&count)))
        buffer_add(reply, error_name(api, code));
    for (int index = 0; !code && index < count && index < MOST_DEVICES; index++) {
        int device = 0, architecture = 0;
        Capability cc = {0};
        api->cuDeviceGet(&device, index);
        api->cuDeviceGetAttribute(&cc.major, ABI_CUDA_ATTRIBUTE_MAJOR, device);
        api->cuDeviceGetAttribute(&cc.minor, ABI_CUDA_ATTRIBUTE_MINOR, device);
        for (size_t t = 0; t < trials->count; t++) {
            if (!capability_valid(cc) || !capability_same_chip(trials->items[t].group->cc, cc))
                continue;
            int failure = launch(api, device, trials->items[t].image, &architecture);
            buffer_printf(reply, "%zu\t%d\t%s\n", t, index,
                          failure ? error_name(api, failure) : text_format("%d", architecture));
        }
    }
}

// A visible GPU that the plan does not serve has had its warning from reconciliation.
static Trials plan_trials(const Request *request, const Plan *plan, Fleet local) {
    Trials trials = {0};
    FOR_EACH (group, local) {
        Outcome outcome = outcome_of_targets(plan->targets, request->toolkit.version, group);
        bool repeats = false;
        FOR_EACH (trial, trials)
            repeats |= capability_compare(trial->group->cc, group->cc) == 0;
        if (repeats || outcome.judgement.obstacle == OBSTACLE_NO_CODE)
            continue;
        NvrtcJob job = verify_probe_job(request);
        job.target = outcome.judgement.code.target;
        VEC_PUSH(trials, (Trial){group, job, NULL});
    }
    return trials;
}

static bool build_images(Trials trials, Diagnostics *diags) {
    Child *children = arena_array(trials.count, sizeof *children);
    for (size_t t = 0; t < trials.count; t++)
        children[t] = nvrtc_child(&trials.items[t].job);
    children_run(children, trials.count, NVRTC_SECONDS);
    for (size_t t = 0; t < trials.count; t++) {
        NvrtcResult result = nvrtc_result(&children[t]);
        trials.items[t].image = result.text;
        if (result.end != NVRTC_COMPILED) {
            diag_error(diags, STATUS_MACHINE, "nvrtc-failed",
                       "--verify run has no kernel to launch: NVRTC %s", text_excerpt(result.text))
                ->fix = "install this toolkit's cuda-nvrtc package";
            return false;
        }
    }
    return true;
}

static void judge_trial(const Trial *trial, size_t index, Strings lines, Plan *plan,
                        Diagnostics *diags) {
    Target target = trial->job.target;
    const char *expected = text_format("%d", capability_number(target.cc) * 10),
               *gpu = group_describe(trial->group);
    size_t launches = 0, passes = 0;
    FOR_EACH (line, lines) {
        Strings fields = text_fields(*line, '\t');
        if (fields.count != 3 || !text_equal(fields.items[0], text_format("%zu", index)))
            continue;
        const char *result = fields.items[2];
        launches++;
        if (text_equal(result, expected))
            passes++;
        else if (text_is_made_of(result, "-" DIGITS))
            diag_error(diags, STATUS_UNSERVED, "run-failed",
                       "GPU %s, %s, ran __CUDA_ARCH__ %s from %s, not %s", fields.items[1], gpu,
                       result, target_name(target), expected);
        else
            diag_error(diags, STATUS_UNSERVED, "run-failed", "GPU %s, %s, could not run %s: %s",
                       fields.items[1], gpu, target_name(target), result)
                ->fix = "`gpuarch doctor` compares the driver with the toolkit";
    }
    if (!launches)
        diag_error(diags, STATUS_MACHINE, "run-failed",
                   "the CUDA driver does not offer %s to launch on", gpu)
            ->detail = lines.count && !strchr(lines.items[0], '\t') ? lines.items[0] : NULL;
    else if (passes == launches)
        targets_add(&plan->ran, target);
}

static void check_runtime_starts(const Toolkit *toolkit, Diagnostics *diags) {
    ProbeStatus status = cudart_list(toolkit, true, LAUNCH_SECONDS).status;
    if (status.state == PROBE_NO_LIBRARY)
        diag_warning(diags, "runtime-unchecked", "whether the runtime starts is unchecked: it %s",
                     status.detail);
    else if (status.state != PROBE_OK)
        diag_error(diags, status.state == PROBE_OLD_DRIVER ? STATUS_UNSERVED : STATUS_MACHINE,
                   "runtime-failed", "the runtime of %s %s", toolkit_name(toolkit), status.detail)
            ->fix = text_format("it needs %s", release_driver_to_start(toolkit->version));
}

void verify_run(const Request *request, Plan *plan, const LocalGpus *gpus, Diagnostics *diags) {
    Trials trials = plan_trials(request, plan, gpus_fleet(gpus));
    if (!trials.count) {
        gpus_report_none(gpus, "--verify run needs a visible GPU that the plan serves",
                         "run it on a node of the fleet, or use --verify compile", diags);
        return;
    }
    if (!build_images(trials, diags))
        return;
    Child child = {.function = launch_all, .argument = &trials};
    children_run(&child, 1, LAUNCH_SECONDS);
    if (!child_succeeded(&child)) {
        diag_error(diags, STATUS_MACHINE, "run-failed", "the CUDA driver %s", child_failure(&child))
            ->fix = "see whether nvidia-smi works";
        return;
    }
    Strings lines = text_words(buffer_text(&child.output), "\n");
    for (size_t t = 0; t < trials.count; t++)
        judge_trial(&trials.items[t], t, lines, plan, diags);
    check_runtime_starts(&request->toolkit, diags);
}
