#include "check/doctor.h"

#include "check/environment.h"
#include "check/file_check.h"
#include "check/variable_check.h"

static void examine_nvccs(const ToolkitSetup *toolkits, Diagnostics *diags) {
    FOR_EACH (nvcc, toolkits->nvccs)
        if (nvcc->failure && (nvcc->for_cmake || nvcc->for_torch))
            diag_error(diags, STATUS_UNSERVED, "nvcc-failed", "%s", nvcc->failure);
    if (version_compare(toolkits->for_torch.version, toolkits->chosen.version) != 0)
        diag_warning(diags, "two-toolkits", "CMake takes %s, but PyTorch takes %s",
                     toolkit_name(&toolkits->chosen), toolkit_name(&toolkits->for_torch))
            ->fix = "point CUDACXX, PATH and CUDA_HOME at one toolkit";
    if (toolkits->dangling_variable)
        diag_warning(diags, "no-nvcc", "%s leads PyTorch to %s, which is not there",
                     toolkits->dangling_variable, toolkits->dangling_path)
            ->fix = "correct or unset the variable";
}

static void examine_chosen_toolkit(const ToolkitSetup *toolkits, Diagnostics *diags) {
    if (!toolkits->chosen.nvcc)
        return;
    diag_merge(diags, &toolkits->host_compiler_faults, SEVERITY_ERROR);
    if (version_compare(toolkits->nvrtc, toolkits->chosen.version) == 0)
        return;
    const char *trouble = toolkits->nvrtc_failure;
    if (!trouble)
        trouble = text_format("is version %s", version_text(toolkits->nvrtc));
    diag_warning(diags, "unverified", "flags cannot be verified: NVRTC %s", trouble)->fix =
        "install this toolkit's cuda-nvrtc package";
}

static void examine_ptx(const Setup *setup, Diagnostics *diags) {
    Group here = {.cuda = setup->gpus.level};
    if (compat_ptx_obstacle(setup->toolkits.chosen.version, &here) == OBSTACLE_PTX_TOO_NEW)
        diag_note(diags, "ptx-too-new",
                  "the toolkit is newer than this driver: its cubins run here, but not PTX from "
                  "its nvcc or NVRTC");
}

static void examine_gpus(const GpuSetup *gpus, Diagnostics *diags) {
    // With a driver that shows a GPU, a runtime that does not start is a conflict of its own.
    if (gpus->runtime_failure && gpus->visible.count && gpus->driver.count)
        diag_error(diags, STATUS_UNSERVED, "runtime-failed", "the CUDA runtime %s",
                   gpus->runtime_failure)
            ->fix = gpus->runtime_fix;
    // To other commands a broken driver is a lack of the machine. Here it is what was looked for.
    FOR_EACH (fault, gpus->driver_faults) {
        Diagnostic conflict = *fault;
        conflict.status = STATUS_UNSERVED;
        VEC_PUSH(*diags, conflict);
    }
    if (!gpus->driver_faults.count && gpus->cards.count && !gpus->visible.count)
        diag_warning(diags, "gpus-hidden",
                     "CUDA_VISIBLE_DEVICES hides every GPU, so programs will find no device")
            ->fix = "unset it, or list indices that exist";
}

static FileCheck check_largest(CodeFiles files, Fleet fleet) {
    FileCheck largest = {0};
    FOR_EACH (file, files) {
        FileCheck check = file_check(file, fleet);
        if (check.bytes > largest.bytes)
            largest = check;
    }
    return largest;
}

static void examine_torch(const Patient *patient, Diagnosis *diagnosis, Diagnostics *diags) {
    const TorchSetup *torch = &patient->setup->torch;
    diag_merge(diags, &torch->toolkit_faults, SEVERITY_ERROR);
    if (version_known(torch->cuda) && !torch->libraries.count)
        diag_warning(diags, "torch-unread",
                     "PyTorch's own kernels are unchecked: found none in %s/lib", torch->folder);

    FileCheck kernels = check_largest(torch->libraries, patient->request->fleet);
    FOR_EACH (outcome, kernels.outcomes) {
        if (!outcome->fix)
            outcome->fix = "install a PyTorch that is built for this GPU; no flag of yours can add "
                           "kernels to it";
        outcome_diagnose(outcome, "PyTorch's own kernels", SEVERITY_ERROR, diags);
    }
    diagnosis->torch_targets = kernels.targets;
    diagnosis->torch_kernels = kernels.outcomes;
}

static ListFindings examine_lists(const Patient *patient, Diagnostics *diags) {
    const Setup *setup = patient->setup;
    ListVariables variables = list_variables_for("doctor");
    ListFindings findings = {0};
    FOR_EACH (variable, variables) {
        const char *value = environment_value(setup->environment, variable->name);
        if (!value)
            continue;
        Request request = *patient->request;
        if (variable->consumer->nvcc == SEARCH_AS_TORCH)
            request.toolkit = setup->toolkits.for_torch;
        VariableSetting setting = {*variable, value, setup->torch.release, patient->fleet_is_local};
        ListFinding finding = {variable->name, value, variable_check(&setting, &request, diags)};
        VEC_PUSH(findings, finding);
    }
    return findings;
}

Diagnosis doctor_diagnose(const Patient *patient, Diagnostics *diags) {
    const Setup *setup = patient->setup;
    Diagnosis diagnosis = {0};
    examine_nvccs(&setup->toolkits, diags);
    examine_chosen_toolkit(&setup->toolkits, diags);
    if (patient->request->fleet.count)
        diagnosis.plan = plan_make(patient->request, diags);
    examine_ptx(setup, diags);
    examine_gpus(&setup->gpus, diags);
    examine_torch(patient, &diagnosis, diags);
    diagnosis.lists = examine_lists(patient, diags);
    return diagnosis;
}

const char *doctor_conclusion(const Diagnosis *diagnosis, const Diagnostics *diags) {
    size_t conflicts = diag_count(diags, SEVERITY_ERROR);
    if (conflicts)
        return text_format("Found %s.", text_counted(conflicts, "conflict"));
    if (!diagnosis->plan.outcomes.count)
        return "Nothing conflicts, but there is no GPU to check against: name one with --gpu or "
               "-i.";
    return "Nothing conflicts: architecture flags are not the cause of an error here, so look "
           "elsewhere. For a binary that was built elsewhere, run `gpuarch check` on it.";
}
