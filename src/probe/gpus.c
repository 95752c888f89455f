#include "probe/gpus.h"

#include "os/file.h"
#include "probe/cuda_abi.h"
#include "probe/system.h"

#define VISIBLE "CUDA_VISIBLE_DEVICES"

static bool take(LocalGpus *gpus, const DeviceList *list, const char *source) {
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
    bool is_fault = list->status.state != PROBE_NO_LIBRARY && list->status.state != PROBE_NO_DEVICE;
    if (is_fault && (gpus->worst == PROBE_OK || list->status.state == PROBE_HUNG))
        gpus->worst = list->status.state;
    return false;
}

static bool is_mixed(Devices devices) {
    FOR_EACH (device, devices)
        if (capability_compare(device->cc, devices.items[0].cc) != 0)
            return true;
    return false;
}

static size_t count_cards(Devices devices) {
    return devices_visible(devices, NULL).visible.count;
}

static bool order_is_in_doubt(const LocalGpus *gpus, const Visibility *visibility) {
    return visibility->by_index && is_mixed(gpus->all) &&
           visibility->visible.count < count_cards(gpus->all) &&
           !text_equal(env_get("CUDA_DEVICE_ORDER"), "PCI_BUS_ID");
}

static void warn_of_assumed_order(const char *value, Diagnostics *diags) {
    diag_warning(
        diags, "order-assumed",
        "this machine has different GPUs, and the CUDA runtime could not say which " VISIBLE
        "=%s means; assumed the order of the PCI bus",
        text_excerpt(value))
        ->fix = "set CUDA_DEVICE_ORDER=PCI_BUS_ID, or choose by UUID";
}

static void apply_visibility(LocalGpus *gpus, const char *value, const Visibility *visibility) {
    gpus->visible = visibility->visible;
    if (!gpus->visible.count)
        VEC_PUSH(gpus->failures, text_format(VISIBLE "='%s' hides the %s of this machine",
                                             text_excerpt(value ? value : ""),
                                             text_counted(count_cards(gpus->all), "GPU")));
}

// A job's cgroup closes the other cards to it, and CUDA does not count them.
static Devices without_closed_cards(Devices devices, Diagnostics *diags) {
    Devices open = {0};
    FOR_EACH (device, devices) {
        if (device->error == ABI_NVML_NO_PERMISSION)
            diag_note(diags, "gpu-closed", "left out GPU %d, which this process may not open",
                      device->index);
        else
            VEC_PUSH(open, *device);
    }
    return open;
}

static void choose_from_nvml(LocalGpus *gpus, const Toolkit *toolkit, const char *value,
                             int seconds, Diagnostics *diags) {
    gpus->all = without_closed_cards(gpus->all, diags);
    Visibility visibility = devices_visible(gpus->all, value);
    bool in_doubt = order_is_in_doubt(gpus, &visibility);
    bool unreadable = value && !visibility.visible.count && text_starts(value, "MIG-");
    FOR_EACH (device, visibility.visible)
        unreadable |= device->error != 0;
    if (in_doubt || unreadable) {
        DeviceList runtime = cudart_list(toolkit, false, seconds);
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
        diag_note(diags, "from-pci",
                  "no usable driver, so the GPUs were identified by their PCI ids in sysfs");
    note->detail = strings_join(gpus->failures, "\n");
    note->fix = gpus_failure_fix(gpus);
    if (value && (text_starts(value, "GPU-") || text_starts(value, "MIG-"))) {
        diag_note(diags, "uuid-ignored",
                  "only a driver knows which card a UUID in " VISIBLE " means; kept them all");
        value = NULL;
    }
    Visibility visibility = devices_visible(gpus->all, value);
    if (order_is_in_doubt(gpus, &visibility))
        warn_of_assumed_order(value, diags);
    apply_visibility(gpus, value, &visibility);
}

static void drop_unreadable(LocalGpus *gpus, Diagnostics *diags) {
    Devices readable = {0};
    FOR_EACH (device, gpus->visible) {
        if (!device->error)
            VEC_PUSH(readable, *device);
        else
            diag_error(diags, STATUS_MACHINE, "gpu-unreadable",
                       "cannot tell the capability of GPU %d from %s (%s)", device->index,
                       gpus->source,
                       *device->name ? device->name : text_format("error %d", device->error))
                ->fix = "name the GPUs with --gpu or an inventory, or hide this one with " VISIBLE;
    }
    gpus->visible = readable;
}

LocalGpus gpus_find(const Toolkit *toolkit, LookPurpose purpose, Diagnostics *diags) {
    LocalGpus gpus = {0};
    if (purpose == LOOK_AT_HARDWARE)
        unsetenv(VISIBLE);
    const char *value = getenv(VISIBLE);
    int seconds = purpose == LOOK_TO_COMPARE ? COMPARE_SECONDS : DRIVER_SECONDS;
    DeviceList list = nvml_list(value && strstr(value, "MIG-"), seconds);
    bool worth_more = purpose != LOOK_TO_COMPARE || list.status.has_libcuda;
    if (take(&gpus, &list, "NVML")) {
        choose_from_nvml(&gpus, toolkit, value, seconds, diags);
    } else if (gpus.worst != PROBE_HUNG && worth_more) {
        bool driver_works = list.status.state == PROBE_NO_DEVICE;
        list = cudart_list(toolkit, false, seconds);
        driver_works |= list.status.state == PROBE_NO_DEVICE && version_known(list.status.level);
        if (take(&gpus, &list, "the CUDA runtime")) {
            gpus.visible = gpus.all;
        } else if (gpus.worst != PROBE_HUNG && purpose != LOOK_TO_COMPARE && !driver_works) {
            list = pci_list();
            if (take(&gpus, &list, "the PCI bus"))
                choose_from_pci(&gpus, value, diags);
        }
    }
    if (!gpus.driver.count && gpus.visible.count)
        gpus.driver = system_kernel_driver();
    drop_unreadable(&gpus, diags);
    return gpus;
}

Fleet gpus_fleet(const LocalGpus *gpus) {
    Fleet fleet = {0};
    FOR_EACH (device, gpus->visible) {
        const char *name = *device->name ? device->name : NULL;
        Group *same = NULL;
        FOR_EACH (group, fleet)
            if (text_equal(group->gpu, name) && capability_compare(group->cc, device->cc) == 0)
                same = group;
        if (same)
            same->count++;
        else
            VEC_PUSH(fleet, (Group){name ? name : capability_text(device->cc), name, device->cc,
                                    gpus->driver, gpus->level, .count = 1});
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
    return fixes[gpus->worst];
}

void gpus_report_none(const LocalGpus *gpus, const char *message, const char *fix,
                      Diagnostics *diags) {
    static const char *const codes[PROBE_HUNG + 1] = {
        [PROBE_STUB] = "stub-library",         [PROBE_MISMATCH] = "driver-mismatch",
        [PROBE_OLD_DRIVER] = "driver-too-old", [PROBE_BROKEN] = "driver-broken",
        [PROBE_CRASHED] = "driver-crashed",    [PROBE_HUNG] = "driver-hung",
    };
    Diagnostic *error = diag_error(
        diags, STATUS_MACHINE, codes[gpus->worst] ? codes[gpus->worst] : "no-gpu", "%s", message);
    error->detail = strings_join(gpus->failures, "\n");
    const char *repair = gpus_failure_fix(gpus);
    error->fix = repair && fix ? text_format("%s. Or %s", repair, fix) : repair ? repair : fix;
}
