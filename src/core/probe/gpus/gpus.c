#include "core/probe/gpus/gpus.h"

#include "core/probe/cuda_abi.h"
#include "core/probe/system.h"
#include "os/file.h"
#include "os/process.h"

#define VISIBLE "CUDA_VISIBLE_DEVICES"

// Takes the source's cards, or else notes why it has none and returns false.
static bool take_device_list(LocalGpus *gpus, const DeviceList *list, const char *source) {
    if (!gpus->driver.count)
        driver_parse(list->status.driver, &gpus->driver);
    if (!version_known(gpus->level))
        gpus->level = list->status.level;
    if (list->status.state == PROBE_OK) {
        gpus->all = list->devices;
        gpus->source = source;
        return true;
    }
    VEC_PUSH(gpus->failures, text_format("%s %s", source, list->status.detail));
    ProbeState state = list->status.state;
    bool is_fault = state != PROBE_NO_LIBRARY && state != PROBE_NO_DEVICE;
    if (is_fault && (gpus->worst == PROBE_OK || state == PROBE_HUNG))
        gpus->worst = state;
    return false;
}

static bool is_mixed(Devices devices) {
    FOR_EACH (device, devices)
        if (capability_compare(device->cc, devices.items[0].cc) != 0)
            return true;
    return false;
}

static size_t count_physical_cards(Devices devices) {
    return devices_visible(devices, NULL).visible.count;
}

// By default CUDA numbers the fastest card first, while NVML and sysfs follow the bus.
static bool order_is_in_doubt(const LocalGpus *gpus, const Visibility *visibility) {
    return visibility->by_index && is_mixed(gpus->all) &&
           visibility->visible.count < count_physical_cards(gpus->all) &&
           !text_equal(env_get("CUDA_DEVICE_ORDER"), "PCI_BUS_ID");
}

static void warn_of_assumed_order(const char *value, Diagnostics *diags) {
    diag_add(diags, "order-assumed",
             "this machine has different GPUs, and the CUDA runtime could not say which " VISIBLE
             "=%s means; assumed the order of the PCI bus",
             text_excerpt(value))
        ->fix = "set CUDA_DEVICE_ORDER=PCI_BUS_ID, or choose by UUID";
}

static void apply_visibility(LocalGpus *gpus, const char *value, const Visibility *visibility) {
    gpus->visible = visibility->visible;
    if (!gpus->visible.count)
        VEC_PUSH(gpus->failures, text_format(VISIBLE "='%s' hides the %s of this machine",
                                             text_excerpt(text_or(value, "")),
                                             text_counted(count_physical_cards(gpus->all), "GPU")));
}

// A job's cgroup closes the other cards to it, and CUDA does not count them.
static Devices without_closed_cards(Devices devices, Diagnostics *diags) {
    Devices open = {0};
    FOR_EACH (device, devices) {
        if (device->error == ABI_NVML_NO_PERMISSION)
            diag_add(diags, "gpu-closed", "left out GPU %d, which this process may not open",
                     device->index);
        else
            VEC_PUSH(open, *device);
    }
    return open;
}

static bool nvml_falls_short(const Visibility *visibility, const char *value) {
    if (value && text_starts(value, "MIG-") && !visibility->visible.count)
        return true;
    FOR_EACH (device, visibility->visible)
        if (device->error)
            return true;
    return false;
}

static void choose_from_nvml(LocalGpus *gpus, const Toolkit *toolkit, const char *value,
                             int seconds, Diagnostics *diags) {
    gpus->all = without_closed_cards(gpus->all, diags);
    Visibility visibility = devices_visible(gpus->all, value);
    bool in_doubt = order_is_in_doubt(gpus, &visibility);
    if (in_doubt || nvml_falls_short(&visibility, value)) {
        DeviceList runtime = cudart_devices(toolkit, seconds);
        if (runtime.status.state == PROBE_OK) {
            gpus->visible = runtime.devices;
            gpus->source = "the CUDA runtime";
            return;
        }
    }
    if (in_doubt)
        warn_of_assumed_order(value, diags);
    apply_visibility(gpus, value, &visibility);
}

static void choose_from_pci(LocalGpus *gpus, const char *value, Diagnostics *diags) {
    Diagnostic *note =
        diag_add(diags, "from-pci",
                 "no usable driver, so the GPUs were identified by their PCI ids in sysfs");
    note->detail = strings_join(gpus->failures, "\n");
    note->fix = gpus_failure_fix(gpus);
    if (value && (text_starts(value, "GPU-") || text_starts(value, "MIG-"))) {
        diag_add(diags, "uuid-ignored",
                 "only a driver knows which card a UUID in " VISIBLE " means; kept them all");
        value = NULL;
    }
    Visibility visibility = devices_visible(gpus->all, value);
    if (order_is_in_doubt(gpus, &visibility))
        warn_of_assumed_order(value, diags);
    apply_visibility(gpus, value, &visibility);
}

static void report_unreadable(const Device *device, const char *source, Diagnostics *diags) {
    const char *known = *device->name ? device->name : text_format("error %d", device->error);
    diag_add(diags, "gpu-unreadable", "cannot tell the capability of GPU %d from %s (%s)",
             device->index, source, known)
        ->fix = "name the GPUs with --gpu or an inventory, or hide this one with " VISIBLE;
}

static void drop_unreadable(LocalGpus *gpus, Diagnostics *diags) {
    Devices readable = {0};
    FOR_EACH (device, gpus->visible) {
        if (device->error)
            report_unreadable(device, gpus->source, diags);
        else
            VEC_PUSH(readable, *device);
    }
    gpus->visible = readable;
}

// Asks NVML, then the CUDA runtime, then the PCI bus, until one answers. A driver that has hung is
// not asked again.
static void ask_sources(LocalGpus *gpus, const Toolkit *toolkit, LookPurpose purpose,
                        Diagnostics *diags) {
    const char *value = env_get_exact(VISIBLE);
    int seconds = purpose == LOOK_TO_COMPARE ? COMPARE_SECONDS : DRIVER_SECONDS;

    DeviceList nvml = nvml_devices(value && strstr(value, "MIG-"), seconds);
    gpus->has_libcuda = nvml.status.has_libcuda;
    if (take_device_list(gpus, &nvml, "NVML")) {
        choose_from_nvml(gpus, toolkit, value, seconds, diags);
        return;
    }
    if (gpus->worst == PROBE_HUNG || (purpose == LOOK_TO_COMPARE && !gpus->has_libcuda))
        return;

    DeviceList runtime = cudart_devices(toolkit, seconds);
    if (take_device_list(gpus, &runtime, "the CUDA runtime")) {
        gpus->visible = gpus->all;
        return;
    }
    if (gpus->worst == PROBE_HUNG || purpose == LOOK_TO_COMPARE)
        return;
    if (system_kind() == SYSTEM_WINDOWS) // It has no sysfs.
        return;
    // Where a working driver shows no card, this process may not use the cards on the PCI bus
    // either.
    if (nvml.status.state == PROBE_NO_DEVICE)
        return;
    if (runtime.status.state == PROBE_NO_DEVICE && version_known(runtime.status.level))
        return;

    DeviceList bus = pci_list();
    gpus->from_pci = take_device_list(gpus, &bus, "the PCI bus");
    if (gpus->from_pci)
        choose_from_pci(gpus, value, diags);
}

LocalGpus gpus_find(const Toolkit *toolkit, LookPurpose purpose, Diagnostics *diags) {
    LocalGpus gpus = {0};
    if (purpose == LOOK_AT_HARDWARE)
        env_unset(VISIBLE);
    ask_sources(&gpus, toolkit, purpose, diags);
    if (!gpus.driver.count && gpus.visible.count)
        gpus.driver = system_kernel_driver();
    drop_unreadable(&gpus, diags);
    return gpus;
}

static Group *find_group(Fleet fleet, const char *model, Capability cc) {
    FOR_EACH (group, fleet)
        if (text_equal(group->gpu, model) && capability_compare(group->cc, cc) == 0)
            return group;
    return NULL;
}

Fleet gpus_fleet(const LocalGpus *gpus) {
    Fleet fleet = {0};
    FOR_EACH (device, gpus->visible) {
        const char *model = *device->name ? device->name : NULL;
        Group *same = find_group(fleet, model, device->cc);
        if (same) {
            same->count++;
            continue;
        }
        const char *name = text_or(model, capability_text(device->cc));
        VEC_PUSH(fleet, (Group){name, model, device->cc, gpus->driver, gpus->level, .count = 1});
    }
    return fleet;
}

const char *gpus_failure_fix(const LocalGpus *gpus) {
    static const char *const fixes[PROBE_HUNG + 1] = {
        [PROBE_STUB] = "take the toolkit's stubs folder out of LD_LIBRARY_PATH",
        [PROBE_MISMATCH] =
            "the driver was upgraded while its old module was loaded: reboot, or reload the module",
        [PROBE_OLD_DRIVER] = "install a newer driver, or use an older toolkit",
        [PROBE_BROKEN] = "see whether nvidia-smi works, and reinstall the driver if not",
        [PROBE_CRASHED] = "see whether nvidia-smi works, and reinstall the driver if not",
        [PROBE_HUNG] =
            "look for Xid errors in dmesg; GPUARCH_TIMEOUT gives a slow driver more seconds",
    };
    if (gpus->worst == PROBE_HUNG && system_kind() == SYSTEM_WINDOWS)
        return "see whether nvidia-smi answers; GPUARCH_TIMEOUT gives a slow driver more seconds";
    return fixes[gpus->worst];
}

void gpus_report_none(const LocalGpus *gpus, const char *message, const char *fix,
                      Diagnostics *diags) {
    static const char *const codes[PROBE_HUNG + 1] = {
        [PROBE_STUB] = "stub-library",         [PROBE_MISMATCH] = "driver-mismatch",
        [PROBE_OLD_DRIVER] = "driver-too-old", [PROBE_BROKEN] = "driver-broken",
        [PROBE_CRASHED] = "driver-crashed",    [PROBE_HUNG] = "driver-hung",
    };
    const char *code = text_or(codes[gpus->worst], "no-gpu");
    Diagnostic *error = diag_add(diags, code, "%s", message);
    error->detail = strings_join(gpus->failures, "\n");
    const char *repair = gpus_failure_fix(gpus);
    if (repair && fix)
        error->fix = text_format("%s. Or %s", repair, fix);
    else
        error->fix = text_or(repair, fix);
}
