#include "check/doctor_torch.h"

#include "check/file_advice.h"
#include "check/torch_advice.h"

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
        outcome_diagnose(outcome, "PyTorch's own kernels", SEVERITY_ERROR, diags);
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
        diag_error(diags, STATUS_UNSERVED, "torch-nvrtc",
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
    Diagnostic *error = diag_error(
        diags, STATUS_UNSERVED, "triton-ptxas",
        "Triton's ptxas %s cannot compile for %s, so torch.compile and Triton kernels will fail",
        versions_of(torch->ptxases), strings_sentence(groups, "and", MOST_NAMED));
    error->detail =
        "it would see: ptxas fatal: Value 'sm_...' is not defined for option 'gpu-name'";
    error->fix = "install another Triton, or set TRITON_PTXAS_PATH (for its ptxas-blackwell, "
                 "TRITON_PTXAS_BLACKWELL_PATH) to the ptxas of a toolkit that knows the GPU";
}

void doctor_examine_torch(const Patient *patient, Diagnosis *diagnosis, Diagnostics *diags) {
    const TorchSetup *torch = &patient->setup->torch;
    Fleet fleet = patient->request->fleet;
    diag_merge(diags, &torch->toolkit_faults, SEVERITY_ERROR);
    if (version_known(torch->cuda) && !torch->libraries.count)
        diag_warning(diags, "torch-unread",
                     "PyTorch's own kernels are unchecked: found none in %s/lib", torch->folder);
    examine_kernels(torch, fleet, diagnosis, diags);
    examine_nvrtc(torch, fleet, diags);
    examine_ptxas(torch, fleet, diags);
}
