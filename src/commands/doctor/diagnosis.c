#include "commands/doctor/diagnosis.h"

#include "commands/check/lists/list_check.h"
#include "core/consumer/variables.h"

enum { MOST_GROUPS_IN_DIAGNOSIS = 6 };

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
static const FoundNvcc *find_better_nvcc(const DoctorCase *given) {
    const FoundNvcc *best = NULL;
    FOR_EACH (nvcc, given->setup->toolkits.nvccs) {
        if (nvcc->failure)
            continue;
        Request trial = *given->request;
        Diagnostics ignored = {0};
        trial.toolkit = nvcc->toolkit;
        if (count_with_cubin(plan_make(&trial, &ignored).outcomes) < trial.fleet.count)
            continue;
        if (!best || version_compare(nvcc->toolkit.version, best->toolkit.version) > 0)
            best = nvcc;
    }
    return best;
}

static void suggest_better_nvcc(const DoctorCase *given, const Plan *plan, Diagnostics *diags) {
    const Toolkit *chosen = &given->setup->toolkits.chosen;
    if (chosen->nvcc && count_with_cubin(plan->outcomes) == given->request->fleet.count)
        return;
    // A release that was stated with --cuda is not about this machine's nvccs.
    if (version_known(given->request->policy.cuda))
        return;
    const FoundNvcc *better = find_better_nvcc(given);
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
static void examine_driver_library(const DoctorCase *given, Diagnostics *diags) {
    const GpuSetup *gpus = &given->setup->gpus;
    if (!gpus->lacks_driver_library || gpus->driver_faults.count)
        return;
    const char *message = "this machine has an NVIDIA GPU, but no driver library that works "
                          "(libcuda), so no CUDA program runs here";
    const char *about = given->request->origin.has_visible ? NULL : "build-machine";
    Diagnostic *entry = diag_add_about(diags, "no-driver-library", about, "%s", message);
    entry->fix = "install and load NVIDIA's driver; start a container with --gpus all, and with "
                 "compute among its NVIDIA_DRIVER_CAPABILITIES";
}

// The plan gives every group a cubin, but other builds and NVRTC may leave the driver PTX alone.
static void examine_toolkit_ptx(const Toolkit *toolkit, const DoctorCase *given,
                                Diagnostics *diags) {
    Strings names = {0};
    FOR_EACH (group, given->request->fleet)
        if (compat_ptx_obstacle(toolkit->version, group) == OBSTACLE_PTX_TOO_NEW)
            VEC_PUSH(names, group->name);
    Group here = {.cuda = given->setup->gpus.level};
    if (!names.count && compat_ptx_obstacle(toolkit->version, &here) == OBSTACLE_PTX_TOO_NEW)
        VEC_PUSH(names, "this machine");
    if (!names.count)
        return;
    Diagnostic *entry =
        diag_add(diags, "ptx-too-new",
                 "%s is newer than the driver of %s: its cubins run there, but not PTX from its "
                 "nvcc or NVRTC",
                 toolkit_name(toolkit), strings_sentence(names, "and", MOST_GROUPS_IN_DIAGNOSIS));
    entry->detail =
        "it would see: the provided PTX was compiled with an unsupported toolchain (222)";
    entry->fix =
        text_format("build under `gpuarch exec`, which gives each GPU a cubin, or install %s",
                    release_driver_to_read(release_ptx_of(toolkit->version)));
}

// A group that such a toolkit cannot serve at all has a finding of the plan's.
static void examine_own_targets(const Toolkit *toolkit, Outcomes planned, Diagnostics *diags) {
    Strings targets = {0};
    FOR_EACH (outcome, planned) {
        const Group *group = outcome->group;
        Target own = {.kind = CODE_CUBIN, .cc = group->cc};
        if (outcome->judgement.verdict >= VERDICT_JIT || toolkit_builds(toolkit, own) ||
            group_is_past_toolkit(group, toolkit->version))
            continue;
        // Thor has another number in CUDA 12.
        own.cc = architecture_of(group->cc)->same_as;
        if (!toolkit_builds(toolkit, own))
            VEC_PUSH(targets, group_describe(group));
    }
    if (!targets.count)
        return;
    Diagnostic *entry = diag_add(
        diags, "nvcc-lacks-target",
        "%s has no target for %s, so a build that asks for the card's own fails, as PyTorch's "
        "extensions do without a list",
        toolkit_name(toolkit), strings_sentence(targets, "and", MOST_GROUPS_IN_DIAGNOSIS));
    entry->detail = "it would see: nvcc fatal: Unsupported gpu architecture";
    entry->fix = "build under `gpuarch exec`, which names a target that this toolkit has";
}

static void examine_toolkits_against_fleet(const DoctorCase *given, Outcomes planned,
                                           Diagnostics *diags) {
    const ToolkitSetup *toolkits = &given->setup->toolkits;
    examine_toolkit_ptx(&toolkits->chosen, given, diags);
    examine_own_targets(&toolkits->chosen, planned, diags);
    if (version_compare(toolkits->for_torch.version, toolkits->chosen.version) == 0)
        return;
    examine_toolkit_ptx(&toolkits->for_torch, given, diags);
    examine_own_targets(&toolkits->for_torch, planned, diags);
}

static void examine_local_gpus(const GpuSetup *gpus, Diagnostics *diags) {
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

static Outcomes examine_inherited_list(const DoctorCase *given, const VariableSetting *setting,
                                       Diagnostics *diags) {
    Request request = *given->request;
    if (setting->variable.consumer->nvcc == SEARCH_AS_TORCH)
        request.toolkit = given->setup->toolkits.for_torch;
    Diagnostics repeated = {0};
    Outcomes outcomes = variable_check(setting, &request, &repeated);
    if (version_compare(request.toolkit.version, given->request->toolkit.version) == 0)
        request.fleet = without_hopeless_drivers(&request);
    variable_check(setting, &request, diags);
    return outcomes;
}

static ListFindings examine_inherited_lists(const DoctorCase *given, Diagnostics *diags) {
    const Setup *setup = given->setup;
    ListVariables variables = list_variables_for("doctor");
    ListFindings findings = {0};
    FOR_EACH (variable, variables) {
        const char *value = environment_value(setup->environment, variable->name);
        if (!value)
            continue;
        VariableSetting setting = {*variable, value, setup->torch.release,
                                   given->request->origin.has_visible};
        ListFinding finding = {variable->name, value,
                               examine_inherited_list(given, &setting, diags)};
        VEC_PUSH(findings, finding);
    }
    return findings;
}

static Strings list_unchecked(const DoctorCase *given, const EnvironmentCheck *environment) {
    const Setup *setup = given->setup;
    bool has_fleet = given->request->fleet.count > 0;
    Strings unchecked = {0};
    if (!has_fleet)
        VEC_PUSH(unchecked, "there is no GPU to check against (name one with --gpu or -i)");
    if (!setup->toolkits.chosen.nvcc)
        VEC_PUSH(unchecked, "there is no nvcc to try, so nothing is known of builds");
    if (has_fleet && version_known(setup->torch.cuda) && !environment->torch_kernels.count)
        VEC_PUSH(unchecked, "PyTorch's own kernels were not found");
    if (environment->inspection.unread.count)
        VEC_PUSH(unchecked,
                 text_format("%s of the environment could not be read",
                             text_counted(environment->inspection.unread.count, "file")));
    return unchecked;
}

Diagnosis doctor_diagnose(const DoctorCase *given, Diagnostics *diags) {
    const Setup *setup = given->setup;
    Diagnosis diagnosis = {0};
    examine_nvccs(&setup->toolkits, diags);
    examine_chosen_toolkit(&setup->toolkits, diags);
    if (given->request->fleet.count) {
        diagnosis.plan = plan_make(given->request, diags);
        suggest_better_nvcc(given, &diagnosis.plan, diags);
    }
    examine_driver_library(given, diags);
    examine_toolkits_against_fleet(given, diagnosis.plan.outcomes, diags);
    examine_local_gpus(&setup->gpus, diags);
    // A PyTorch without CUDA is a finding of the environment's.
    if (version_known(setup->torch.cuda))
        torch_install_compare(&setup->torch, setup->toolkits.for_torch.version, diags);
    diagnosis.environment = environment_check(setup, given->request, diags);
    extension_cache_check(setup, given->request, diags);
    diagnosis.lists = examine_inherited_lists(given, diags);
    diagnosis.unchecked = list_unchecked(given, &diagnosis.environment);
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
    if (diagnosis->unchecked.count)
        return text_format("Found no conflict in what could be looked at, but %s.",
                           strings_join(diagnosis->unchecked, "; "));
    const char *scope = diagnosis->environment.folders.count
                            ? "what is built here, or in this Python's packages"
                            : "what is built here";
    return text_format("Nothing conflicts: architecture flags are not the cause of an error in %s. "
                       "Other binaries were not judged: `gpuarch check` does that.",
                       scope);
}
