#include "archive/scan.h"
#include "check/file_check.h"
#include "cli/commands.h"
#include "cli/output.h"
#include "emit/doctor_report.h"
#include "emit/list_report.h"
#include "os/file.h"
#include "probe/host_compiler.h"
#include "probe/nvcc.h"
#include "probe/nvrtc.h"
#include "probe/system.h"

#include <strings.h>

typedef struct {
    Session *session;
    DoctorReport report;
    Toolkit torch_toolkit;
    TorchInstall torch;
} Doctor;

static bool is_chosen(NvccLocation choice, const char *path) {
    return choice.path && path_same_file(choice.path, path);
}

static void examine_toolkits(Doctor *doctor) {
    Session *session = doctor->session;
    const Toolkit *chosen = &session->request.toolkit;
    NvccLocation for_cmake = nvcc_find(ORDER_CMAKE), for_torch = nvcc_find(ORDER_TORCH);
    NvccLocations all = nvcc_find_all(session->options->nvcc, doctor->torch.search_path);
    doctor->torch_toolkit = *chosen;
    FOR_EACH (found, all) {
        Toolkit toolkit;
        NvccFinding finding = {found->path,
                               found->origin,
                               {0},
                               is_chosen(for_cmake, found->path),
                               is_chosen(for_torch, found->path)};
        Diagnostics own = {0};
        if (nvcc_ask(found->path, &toolkit, &own))
            finding.version = toolkit.version;
        else if (finding.for_cmake || finding.for_torch)
            diag_error(&session->diags, STATUS_UNSERVED, "nvcc-failed", "%s", own.items[0].message);
        if (finding.for_torch && !own.count && chosen->nvcc && !session->options->nvcc)
            doctor->torch_toolkit = toolkit;
        VEC_PUSH(doctor->report.nvccs, finding);
    }
    if (version_compare(doctor->torch_toolkit.version, chosen->version) != 0)
        diag_warning(&session->diags, "two-toolkits", "CMake takes %s, but PyTorch takes %s",
                     toolkit_name(chosen), toolkit_name(&doctor->torch_toolkit))
            ->fix = "point CUDACXX, PATH and CUDA_HOME at one toolkit";
    if (for_torch.is_missing)
        diag_warning(&session->diags, "no-nvcc", "%s leads PyTorch to %s, which is not there",
                     for_torch.origin, for_torch.path)
            ->fix = "correct or unset the variable";
}

static void examine_chosen_toolkit(Doctor *doctor) {
    DoctorReport *report = &doctor->report;
    Diagnostics *diags = &doctor->session->diags;
    report->host_compiler_works =
        host_compiler_works(&report->toolkit, &report->host_compiler, diags);
    NvrtcResult nvrtc = nvrtc_ask_version(nvrtc_job_for(&report->toolkit).library);
    if (nvrtc.end == NVRTC_COMPILED)
        report->nvrtc = version_of(nvrtc.text);
    if (version_compare(report->nvrtc, report->toolkit.version) != 0)
        diag_warning(diags, "unverified", "flags cannot be verified: NVRTC %s",
                     nvrtc.end == NVRTC_COMPILED ? text_format("is version %s", nvrtc.text)
                                                 : nvrtc.text)
            ->fix = "install this toolkit's cuda-nvrtc package";
}

static bool is_same_device(const Device *a, const Device *b) {
    if (*a->pci && *b->pci)
        return strcasecmp(a->pci, b->pci) == 0;
    return *a->uuid && *b->uuid ? text_equal(a->uuid, b->uuid) : a->index == b->index;
}

static const char *text_or_null(const char *text) {
    return *text ? text : NULL;
}

static void examine_gpus(Doctor *doctor) {
    DoctorReport *report = &doctor->report;
    Session *session = doctor->session;
    const LocalGpus *gpus = &session->gpus;
    DeviceList runtime = gpus->worst == PROBE_HUNG
                             ? (DeviceList){.status.state = PROBE_HUNG}
                             : cudart_list(&report->toolkit, false, DRIVER_SECONDS);
    report->cudart = runtime.status.runtime;
    report->driver = gpus->driver.count ? gpus->driver : system_kernel_driver();
    report->level = gpus->level;
    report->visible_devices = getenv("CUDA_VISIBLE_DEVICES");
    report->device_order = env_get("CUDA_DEVICE_ORDER");
    report->order_from_runtime = runtime.status.state == PROBE_OK || !gpus->visible.count;
    Devices in_cuda = runtime.status.state == PROBE_OK ? runtime.devices : gpus->visible;
    FOR_EACH (device, gpus->all) {
        GpuFinding finding = {text_or_null(device->name),
                              text_or_null(device->pci),
                              text_or_null(device->uuid),
                              device->cc,
                              device->index,
                              -1};
        for (size_t i = in_cuda.count; i-- > 0;)
            finding.cuda_index =
                is_same_device(device, &in_cuda.items[i]) ? (int)i : finding.cuda_index;
        if (!device->is_instance)
            VEC_PUSH(report->gpus, finding);
    }
    // With a GPU that NVML shows, a runtime that does not start is a conflict of its own.
    ProbeState state = runtime.status.state;
    if (gpus->visible.count && report->toolkit.nvcc && !gpus_failure_fix(gpus) &&
        state != PROBE_OK && state != PROBE_NO_LIBRARY && state != PROBE_OLD_DRIVER &&
        report->driver.count)
        diag_error(&session->diags, STATUS_UNSERVED, "runtime-failed", "the CUDA runtime %s",
                   runtime.status.detail)
            ->fix = gpus_failure_fix(&(LocalGpus){.worst = state});
    if (gpus_failure_fix(gpus) && !text_equal(gpus->source, "the CUDA runtime")) {
        gpus_report_none(gpus, "the driver does not work", NULL, &session->diags);
        VEC_LAST(session->diags)->status = STATUS_UNSERVED;
    } else if (gpus->all.count && !gpus->visible.count) {
        diag_warning(&session->diags, "gpus-hidden",
                     "CUDA_VISIBLE_DEVICES hides every GPU, so programs will find no device")
            ->fix = "unset it, or list indices that exist";
    }
}

static void examine_fleet(Doctor *doctor) {
    Session *session = doctor->session;
    Request *request = &session->request;
    Diagnostics own = {0};
    session->gpus = gpus_find(&request->toolkit, LOOK_TO_PLAN, &own);
    diag_merge(&session->diags, &own, SEVERITY_WARNING);
    if (session->options->local || !session->stated.count)
        session_add_local(session);
    doctor->report.fleet_origin = session->fleet_origin;
    if (!request->fleet.count)
        return;
    Plan plan = plan_make(request, &session->diags);
    doctor->report.fleet = plan.outcomes;
    session_reconcile(session, &plan);
    Version level = session->gpus.level, toolkit = request->toolkit.version;
    if (version_known(level) && level.major == toolkit.major && version_compare(level, toolkit) < 0)
        diag_note(&session->diags, "ptx-too-new",
                  "the toolkit is newer than this driver: its cubins run here, but not PTX from "
                  "its nvcc or NVRTC");
}

static void examine_torch(Doctor *doctor) {
    const TorchInstall *torch = &doctor->torch;
    DoctorReport *report = &doctor->report;
    Diagnostics *diags = &doctor->session->diags, own = {0};
    report->torch_version = torch->full_version;
    report->torch_folder = torch->folder;
    report->torch_cuda = torch->cuda;
    torch_install_compare(torch, doctor->torch_toolkit.version, SEVERITY_ERROR, diags);
    Strings libraries = torch->folder
                            ? folder_find(path_join(torch->folder, "lib"), "libtorch_cuda")
                            : (Strings){0};
    Scan scan = {.diags = &own};
    FOR_EACH (library, libraries)
        scan_path(&scan, *library);
    FileCheck largest = {0};
    FOR_EACH (file, scan.files) {
        FileCheck check = file_check(file, doctor->session->request.fleet);
        largest = check.bytes > largest.bytes ? check : largest;
    }
    if (version_known(torch->cuda) && !scan.files.count)
        diag_warning(diags, "torch-unread",
                     "PyTorch's own kernels are unchecked: found none in %s/lib", torch->folder);
    report->torch_targets = largest.targets;
    report->torch_kernels = largest.outcomes;
    FOR_EACH (outcome, report->torch_kernels) {
        outcome->fix = outcome->fix ? outcome->fix
                                    : "install a PyTorch that is built for this GPU; no flag of "
                                      "yours can add kernels to it";
        outcome_report(outcome, "PyTorch's own kernels", false, diags);
    }
}

// NVCC_APPEND_FLAGS adds to a build's own list, so it need not serve the fleet alone.
static void examine_list(Doctor *doctor, const char *variable, const char *format) {
    ListFinding finding = {variable, env_get(variable), {0}};
    Request request = doctor->session->request;
    if (!finding.value)
        return;
    if (text_equal(format, "torch")) {
        request.toolkit = doctor->torch_toolkit;
        request.consumer = consumer_torch(
            version_known(request.policy.torch) ? request.policy.torch : doctor->torch.release);
    }
    request.policy.allow_uncovered |= text_equal(format, "gencode");
    ArchList list = arch_list_read(finding.value, format, &request.toolkit, request.consumer.torch);
    bool is_right_here = doctor->session->uses_local && strstr(finding.value, "native");
    if ((list.targets.count || list.faults.count) && !is_right_here) {
        Diagnostics own = {0};
        ListCheck check = list_check(list, &request, variable, &own);
        finding.outcomes = check.outcomes;
        FOR_EACH (entry, own) {
            if (!entry->fix && list_report_corrected(&check))
                entry->fix = text_format("export %s='%s'", variable, list_report_corrected(&check));
            if (entry->severity != SEVERITY_NOTE)
                VEC_PUSH(doctor->session->diags, *entry);
        }
    }
    VEC_PUSH(doctor->report.lists, finding);
}

int command_doctor(Session *session) {
    const Options *options = session->options;
    bool as_json = output_wants_json(options, &session->diags);
    Doctor doctor = {session, .report.diags = &session->diags};
    session_read(session);
    session_find_toolkit(session, ORDER_CMAKE, TOOLKIT_OPTIONAL);
    if (session_is_sound(session))
        doctor.torch = torch_install_find(options->python, &session->diags);
    if (!session_is_sound(session))
        return (int)output_diagnostics(options, &session->diags);

    doctor.report.toolkit = session->request.toolkit;
    examine_toolkits(&doctor);
    if (doctor.report.toolkit.nvcc)
        examine_chosen_toolkit(&doctor);
    examine_fleet(&doctor);
    examine_gpus(&doctor);
    examine_torch(&doctor);
    examine_list(&doctor, "TORCH_CUDA_ARCH_LIST", "torch");
    examine_list(&doctor, "CUDAARCHS", "cudaarchs");
    examine_list(&doctor, "NVCC_PREPEND_FLAGS", "gencode");
    examine_list(&doctor, "NVCC_APPEND_FLAGS", "gencode");
    session_apply_strict(session);

    Page page = output_page(options);
    if (as_json)
        doctor_report_json(&doctor.report, &page.text);
    else
        doctor_report_page(&doctor.report, &page);
    return (int)output_report(options, &page.text, &session->diags);
}
