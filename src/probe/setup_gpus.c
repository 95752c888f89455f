#include "os/file.h"
#include "probe/setup.h"
#include "probe/system.h"

static bool is_same_device(const Device *a, const Device *b) {
    if (*a->pci && *b->pci)
        return text_equal_nocase(a->pci, b->pci);
    if (*a->uuid && *b->uuid)
        return text_equal(a->uuid, b->uuid);
    return a->index == b->index;
}

static int position_among(Devices devices, const Device *wanted) {
    for (size_t i = 0; i < devices.count; i++)
        if (is_same_device(wanted, &devices.items[i]))
            return (int)i;
    return NO_INDEX;
}

static const char *text_or_null(const char *text) {
    if (!*text)
        return NULL;
    return text;
}

static void list_cards(GpuSetup *setup, Devices all, Devices in_cuda_order) {
    FOR_EACH (device, all) {
        if (device->is_instance)
            continue;
        FoundGpu card = {
            .name = text_or_null(device->name),
            .pci = text_or_null(device->pci),
            .uuid = text_or_null(device->uuid),
            .cc = device->cc,
            .physical_index = device->index,
            .cuda_index = position_among(in_cuda_order, device),
        };
        VEC_PUSH(setup->cards, card);
    }
}

// A driver that has hung once is not asked again.
static DeviceList ask_runtime(const LocalGpus *gpus, const Toolkit *toolkit) {
    if (gpus->worst == PROBE_HUNG)
        return (DeviceList){.status.state = PROBE_HUNG};
    return cudart_devices(toolkit, DRIVER_SECONDS);
}

// A runtime that is absent is no fault, and the plan tells of a driver that is too old for it.
static bool is_runtime_fault(ProbeState state) {
    return state != PROBE_OK && state != PROBE_NO_LIBRARY && state != PROBE_OLD_DRIVER;
}

// NVML can work without it, as in a container that was given only the driver's utilities.
static bool lacks_driver_library(const LocalGpus *gpus) {
    if (!gpus->all.count || gpus->worst == PROBE_HUNG)
        return false;
    return gpus->from_pci || !driver_library_loads(DRIVER_SECONDS);
}

GpuSetup setup_find_gpus(const LocalGpus *gpus, const Toolkit *toolkit) {
    DeviceList runtime = ask_runtime(gpus, toolkit);
    ProbeState state = runtime.status.state;
    GpuSetup setup = {
        .visible = gpus_fleet(gpus),
        .driver = gpus->driver,
        .level = gpus->level,
        .has_cudart = state != PROBE_NO_LIBRARY,
        .cudart = runtime.status.runtime,
        .visible_devices = env_get_exact("CUDA_VISIBLE_DEVICES"),
        .device_order = env_get("CUDA_DEVICE_ORDER"),
        .order_from_runtime = state == PROBE_OK || !gpus->visible.count,
    };
    setup.lacks_driver_library = lacks_driver_library(gpus);
    if (!setup.driver.count)
        setup.driver = system_kernel_driver();
    if (state == PROBE_OK)
        list_cards(&setup, gpus->all, runtime.devices);
    else
        list_cards(&setup, gpus->all, gpus->visible);

    if (gpus_failure_fix(gpus)) {
        // When the runtime found the GPUs, only NVML is broken, and CUDA programs do without it.
        if (!text_equal(gpus->source, "the CUDA runtime"))
            gpus_report_none(gpus, "the driver does not work", NULL, &setup.driver_faults);
    } else if (toolkit->nvcc && is_runtime_fault(state)) {
        setup.runtime_failure = text_copy(runtime.status.detail);
        setup.runtime_fix = gpus_failure_fix(&(LocalGpus){.worst = state});
    }
    return setup;
}
