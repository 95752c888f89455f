#include "commands/doctor/diagnosis.h"

#include "commands/check/files/file_advice.h"
#include "commands/check/lists/list_check.h"
#include "commands/check/torch_advice.h"

// Whether PyTorch's own kernels, and the compilers that it brings, serve the fleet.

enum { MOST_NAMED = 6 };

static FileCheck check_largest(CodeFiles files, Fleet fleet) {
    FileCheck largest = {0};
    FOR_EACH (file, files) {
        FileCheck check = file_check(file, fleet);
        if (check.bytes > largest.bytes)
            largest = check;
    }
    return largest;
}

static const char *advice_for_kernels(const TorchSetup *torch, const CodeFile *file, Fleet fleet) {
    if (file->slimmed.count)
        return ADVICE_FOR_SLIMMED;
    Package installed = {.version = torch->version, .platform = platform_of_file(file)};
    if (torch->is_from_conda)
        installed.manager = MANAGER_CONDA;
    return torch_advice(&installed, fleet);
}

static void examine_kernels(const TorchSetup *torch, Fleet fleet, Diagnosis *diagnosis,
                            Diagnostics *diags) {
    FileCheck kernels = check_largest(torch->libraries, fleet);
    if (!kernels.file)
        return;
    const char *advice = advice_for_kernels(torch, kernels.file, fleet);
    FOR_EACH (outcome, kernels.outcomes) {
        *outcome = outcome_with_advice(*outcome, advice);
        outcome_diagnose(outcome, "PyTorch's own kernels", NULL, diags);
    }
    diagnosis->torch_targets = kernels.targets;
    diagnosis->torch_kernels = kernels.outcomes;
}

// At run time they compile for exactly the GPU at hand, and fail on one that they do not know.
static bool any_compiles_for(BundledCompilers compilers, const Group *group) {
    Target own = {.kind = CODE_CUBIN, .cc = group->cc};
    FOR_EACH (compiler, compilers) {
        Toolkit toolkit = toolkit_from_table(compiler->version);
        if (toolkit_builds(&toolkit, own))
            return true;
    }
    return false;
}

static Strings groups_unknown_to(BundledCompilers compilers, Fleet fleet) {
    Strings groups = {0};
    FOR_EACH (group, fleet)
        if (compilers.count && !any_compiles_for(compilers, group))
            VEC_PUSH(groups, group_describe(group));
    return groups;
}

static const char *versions_of(BundledCompilers compilers) {
    Strings versions = {0};
    FOR_EACH (compiler, compilers)
        strings_add_unique(&versions, version_text(compiler->version));
    return strings_join(versions, " and ");
}

static void examine_nvrtc(const TorchSetup *torch, Fleet fleet, Diagnostics *diags) {
    Strings groups = groups_unknown_to(torch->nvrtcs, fleet);
    if (!groups.count)
        return;
    Diagnostic *error =
        diag_add(diags, "torch-nvrtc",
                 "PyTorch's NVRTC %s cannot compile for %s, so the operators that it compiles at "
                 "first use will fail",
                 versions_of(torch->nvrtcs), strings_sentence(groups, "and", MOST_NAMED));
    error->detail = "it would see: nvrtc: error: invalid value for --gpu-architecture (-arch)";
    error->fix = "install a PyTorch that is built with a CUDA release that knows the GPU";
}

static void examine_ptxas(const TorchSetup *torch, Fleet fleet, Diagnostics *diags) {
    Strings groups = groups_unknown_to(torch->ptxases, fleet);
    if (!groups.count)
        return;
    Diagnostic *error = diag_add(
        diags, "triton-ptxas",
        "Triton's ptxas %s cannot compile for %s, so torch.compile and Triton kernels will fail",
        versions_of(torch->ptxases), strings_sentence(groups, "and", MOST_NAMED));
    error->detail =
        "it would see: ptxas fatal: Value 'sm_...' is not defined for option 'gpu-name'";
    error->fix = "install another Triton, or set TRITON_PTXAS_PATH (for its ptxas-blackwell, "
                 "TRITON_PTXAS_BLACKWELL_PATH) to the ptxas of a toolkit that knows the GPU";
}

static void doctor_examine_torch(const Patient *patient, Diagnosis *diagnosis, Diagnostics *diags) {
    const TorchSetup *torch = &patient->setup->torch;
    Fleet fleet = patient->request->fleet;
    diag_merge(diags, &torch->toolkit_faults);
    if (version_known(torch->cuda) && !torch->libraries.count)
        diag_add(diags, "torch-unread", "PyTorch's own kernels are unchecked: found none in %s/lib",
                 torch->folder);
    examine_kernels(torch, fleet, diagnosis, diags);
    examine_nvrtc(torch, fleet, diags);
    examine_ptxas(torch, fleet, diags);
}

static void examine_nvccs(const ToolkitSetup *toolkits, Diagnostics *diags) {
    FOR_EACH (nvcc, toolkits->nvccs)
        if (nvcc->failure && (nvcc->for_cmake || nvcc->for_torch))
            diag_add(diags, "nvcc-failed/installed", "%s", nvcc->failure);
    if (version_compare(toolkits->for_torch.version, toolkits->chosen.version) != 0)
        diag_add(diags, "two-toolkits", "CMake takes %s, but PyTorch takes %s",
                 toolkit_name(&toolkits->chosen), toolkit_name(&toolkits->for_torch))
            ->fix = "point CUDACXX, PATH and CUDA_HOME at one toolkit";
    if (toolkits->dangling_variable)
        diag_add(diags, "no-nvcc/for-torch", "%s leads PyTorch to %s, which is not there",
                 toolkits->dangling_variable, toolkits->dangling_path)
            ->fix = "correct or unset the variable";
}

static void examine_chosen_toolkit(const ToolkitSetup *toolkits, Diagnostics *diags) {
    if (!toolkits->chosen.nvcc)
        return;
    diag_merge(diags, &toolkits->host_compiler_faults);
    if (version_compare(toolkits->nvrtc, toolkits->chosen.version) == 0)
        return;
    const char *trouble = toolkits->nvrtc_failure;
    if (!trouble)
        trouble = text_format("is version %s", version_text(toolkits->nvrtc));
    Diagnostic *entry;
    if (toolkits->host_compiler_works)
        entry = diag_add(diags, "unverified/expected",
                         "nvcc will verify flags, more slowly: NVRTC %s", trouble);
    else
        entry = diag_add(diags, "unverified", "flags cannot be verified: NVRTC %s", trouble);
    entry->fix = "install this toolkit's cuda-nvrtc package";
}

static size_t count_with_cubin(Outcomes outcomes) {
    size_t count = 0;
    FOR_EACH (outcome, outcomes)
        if (outcome->judgement.verdict < VERDICT_JIT)
            count++;
    return count;
}

// Of the machine's nvccs, the newest that gives every group a cubin; or NULL.
static const FoundNvcc *find_better_nvcc(const Patient *patient) {
    const FoundNvcc *best = NULL;
    FOR_EACH (nvcc, patient->setup->toolkits.nvccs) {
        if (nvcc->failure)
            continue;
        Request trial = *patient->request;
        Diagnostics ignored = {0};
        trial.toolkit = nvcc->toolkit;
        if (count_with_cubin(plan_make(&trial, &ignored).outcomes) < trial.fleet.count)
            continue;
        if (!best || version_compare(nvcc->toolkit.version, best->toolkit.version) > 0)
            best = nvcc;
    }
    return best;
}

static void suggest_better_nvcc(const Patient *patient, const Plan *plan, Diagnostics *diags) {
    const Toolkit *chosen = &patient->setup->toolkits.chosen;
    if (chosen->nvcc && count_with_cubin(plan->outcomes) == patient->request->fleet.count)
        return;
    // A release that was stated with --cuda is not about this machine's nvccs.
    if (version_known(patient->request->policy.cuda))
        return;
    const FoundNvcc *better = find_better_nvcc(patient);
    if (!better)
        return;
    Diagnostic *warning = diag_add(diags, "better-nvcc",
                                   "nvcc %s gives every group a cubin, but builds do not take it",
                                   version_text(better->toolkit.version));
    warning->place = better->path;
    warning->fix = text_format("export CUDACXX=%s CUDA_HOME=%s", text_shell_quoted(better->path),
                               text_shell_quoted(better->toolkit.root));
}

// A machine that only builds for a stated fleet needs no driver.
static void examine_driver_library(const Patient *patient, Diagnostics *diags) {
    const GpuSetup *gpus = &patient->setup->gpus;
    if (!gpus->lacks_driver_library || gpus->driver_faults.count)
        return;
    const char *message = "this machine has an NVIDIA GPU, but no driver library that works "
                          "(libcuda), so no CUDA program runs here";
    Diagnostic *entry;
    if (patient->fleet_is_local)
        entry = diag_add(diags, "no-driver-library", "%s", message);
    else
        entry = diag_add(diags, "no-driver-library/build-machine", "%s", message);
    entry->fix = "install and load NVIDIA's driver; start a container with --gpus all, and with "
                 "compute among its NVIDIA_DRIVER_CAPABILITIES";
}

static void examine_ptx(const Setup *setup, Diagnostics *diags) {
    Group here = {.cuda = setup->gpus.level};
    if (compat_ptx_obstacle(setup->toolkits.chosen.version, &here) == OBSTACLE_PTX_TOO_NEW)
        diag_add(diags, "ptx-too-new",
                 "the toolkit is newer than this driver: its cubins run here, but not PTX from "
                 "its nvcc or NVRTC");
}

static void examine_gpus(const GpuSetup *gpus, Diagnostics *diags) {
    // With a driver that shows a GPU, a runtime that does not start is a conflict of its own.
    if (gpus->runtime_failure && gpus->visible.count && gpus->driver.count)
        diag_add(diags, "runtime-failed", "the CUDA runtime %s", gpus->runtime_failure)->fix =
            gpus->runtime_fix;
    diag_merge(diags, &gpus->driver_faults);
    if (!gpus->driver_faults.count && gpus->cards.count && !gpus->visible.count)
        diag_add(diags, "gpus-hidden",
                 "CUDA_VISIBLE_DEVICES hides every GPU, so programs will find no device")
            ->fix = "unset it, or list indices that exist";
}

// A driver that stops the toolkit's programs is a conflict already, whatever a list holds. Without
// it, the list's own faults show.
static Fleet without_hopeless_drivers(const Request *request) {
    Fleet fleet = {0};
    FOR_EACH (group, request->fleet) {
        VEC_PUSH(fleet, *group);
        if (compat_ptx_obstacle(request->toolkit.version, group) >= OBSTACLE_DRIVER_TOO_OLD) {
            VEC_LAST(fleet)->driver = (Driver){0};
            VEC_LAST(fleet)->cuda = (Version){0};
        }
    }
    return fleet;
}

static Outcomes examine_list(const Patient *patient, const VariableSetting *setting,
                             Diagnostics *diags) {
    Request request = *patient->request;
    if (setting->variable.consumer->nvcc == SEARCH_AS_TORCH)
        request.toolkit = patient->setup->toolkits.for_torch;
    Diagnostics repeated = {0};
    Outcomes outcomes = variable_check(setting, &request, &repeated);
    if (version_compare(request.toolkit.version, patient->request->toolkit.version) == 0)
        request.fleet = without_hopeless_drivers(&request);
    variable_check(setting, &request, diags);
    return outcomes;
}

static ListFindings examine_lists(const Patient *patient, Diagnostics *diags) {
    const Setup *setup = patient->setup;
    ListVariables variables = list_variables_for("doctor");
    ListFindings findings = {0};
    FOR_EACH (variable, variables) {
        const char *value = environment_value(setup->environment, variable->name);
        if (!value)
            continue;
        VariableSetting setting = {*variable, value, setup->torch.release, patient->fleet_is_local};
        ListFinding finding = {variable->name, value, examine_list(patient, &setting, diags)};
        VEC_PUSH(findings, finding);
    }
    return findings;
}

Diagnosis doctor_diagnose(const Patient *patient, Diagnostics *diags) {
    const Setup *setup = patient->setup;
    Diagnosis diagnosis = {0};
    examine_nvccs(&setup->toolkits, diags);
    examine_chosen_toolkit(&setup->toolkits, diags);
    if (patient->request->fleet.count) {
        diagnosis.plan = plan_make(patient->request, diags);
        suggest_better_nvcc(patient, &diagnosis.plan, diags);
    }
    examine_driver_library(patient, diags);
    examine_ptx(setup, diags);
    examine_gpus(&setup->gpus, diags);
    doctor_examine_torch(patient, &diagnosis, diags);
    diagnosis.lists = examine_lists(patient, diags);
    return diagnosis;
}

const char *doctor_conclusion(const Diagnosis *diagnosis, const Diagnostics *diags) {
    size_t conflicts = diag_count(diags, SEVERITY_ERROR);
    if (conflicts)
        return text_format("Found %s.", text_counted(conflicts, "conflict"));
    size_t warnings = diag_count(diags, SEVERITY_WARNING);
    if (warnings)
        return text_format("Found %s, which may be the cause of an error here.",
                           text_counted(warnings, "warning"));
    if (!diagnosis->plan.outcomes.count)
        return "Nothing conflicts, but there is no GPU to check against: name one with --gpu or "
               "-i.";
    return "Nothing conflicts: architecture flags are not the cause of an error in what is built "
           "here. Binaries and the other installed packages were not judged: `gpuarch check` does "
           "that.";
}
