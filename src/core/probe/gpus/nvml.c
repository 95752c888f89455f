// Lists the GPUs as the driver's management library sees them.
#include "core/probe/cuda_abi.h"
#include "core/probe/gpus/devices.h"
#include "core/probe/system.h"
#include "os/library.h"

#include <stdio.h>

enum { MOST_INSTANCES = 64 };

typedef struct {
    NVML_FUNCTIONS(LIBRARY_FIELD)
} Nvml;

DeviceList nvml_devices(bool with_instances, int seconds) {
    Job job = job_new(JOB_NVML);
    job_add_number(&job, with_instances);
    return device_list_ask(job, seconds);
}

// The rest of this file runs in the restarted program.

static void fail_to_start(int code, const char *path, DeviceList *list) {
    if (system_is_stub(path))
        device_list_fail(list, PROBE_STUB,
                         "is the toolkit's stub, %s, and not the driver's library", path);
    else if (code == ABI_NVML_DRIVER_NOT_LOADED)
        device_list_fail(list, PROBE_NO_DRIVER, "is installed, but the driver is not loaded");
    else if (code == ABI_NVML_VERSION_MISMATCH)
        device_list_fail(list, PROBE_MISMATCH, "reports a driver/library version mismatch");
    else
        device_list_fail(list, PROBE_BROKEN, "failed to start, with error %d", code);
}

static bool start(Nvml *api, DeviceList *list) {
    const LibrarySymbol symbols[] = {NVML_FUNCTIONS(LIBRARY_SYMBOL)};
    const char *error = NULL;
    void *library = system_open_driver_library(DRIVER_LIBRARY_NVML, &error);
    if (!library) {
        device_list_fail(list, PROBE_NO_LIBRARY, "has no library to load (%s)", error);
        list->status.has_libcuda = system_open_driver_library(DRIVER_LIBRARY_CUDA, &error) != NULL;
        return false;
    }
    const char *path = library_path(library);
    const char *missing = library_bind(library, symbols, COUNT_OF(symbols));
    if (missing) {
        device_list_fail(list, PROBE_BROKEN, "lacks the symbol %s (%s)", missing, path);
        return false;
    }
    int code = api->nvmlInit_v2();
    if (code)
        fail_to_start(code, path, list);
    return code == 0;
}

static void read_driver(const Nvml *api, ProbeStatus *status) {
    if (!api->nvmlSystemGetDriverVersion ||
        api->nvmlSystemGetDriverVersion(status->driver, ABI_NVML_DRIVER_SIZE) != 0)
        status->driver[0] = '\0';
    // The newer of NVML's two calls is tried first. It asks libcuda, and so sees a
    // forward-compatibility package.
    int (*const calls[])(int *) = {api->nvmlSystemGetCudaDriverVersion_v2,
                                   api->nvmlSystemGetCudaDriverVersion};
    for (size_t i = 0; i < COUNT_OF(calls); i++) {
        int level = 0;
        if (calls[i] && calls[i](&level) == 0) {
            status->level = version_from_cuda(level);
            return;
        }
    }
}

// Starts NVML and returns the number of cards, which is 0 after a failure.
static unsigned start_and_count(Nvml *api, DeviceList *list) {
    if (!start(api, list))
        return 0;
    read_driver(api, &list->status);
    unsigned count = 0;
    int code = api->nvmlDeviceGetCount_v2(&count);
    if (code || count > MOST_DEVICES) {
        device_list_fail(list, PROBE_BROKEN, "gave nonsense: error %d and a count of %u GPUs", code,
                         count);
        return 0;
    }
    if (count == 0)
        device_list_fail(list, PROBE_NO_DEVICE, "works, but finds no device");
    return count;
}

static void read_uuid(const Nvml *api, void *handle, Device *device) {
    if (!api->nvmlDeviceGetUUID ||
        api->nvmlDeviceGetUUID(handle, device->uuid, ABI_NVML_UUID_SIZE) != 0)
        device->uuid[0] = '\0';
}

static Device describe_card(const Nvml *api, unsigned index, void **handle) {
    Device card = {.index = (int)index};
    card.error = api->nvmlDeviceGetHandleByIndex_v2(index, handle);
    if (card.error)
        return card;
    card.error = api->nvmlDeviceGetCudaComputeCapability(*handle, &card.cc.major, &card.cc.minor);
    if (card.error)
        return card;
    if (!api->nvmlDeviceGetName ||
        api->nvmlDeviceGetName(*handle, card.name, ABI_NVML_NAME_SIZE) != 0)
        card.name[0] = '\0';
    read_uuid(api, *handle, &card);
    NvmlPciInfo pci = {0};
    if (api->nvmlDeviceGetPciInfo_v3 && api->nvmlDeviceGetPciInfo_v3(*handle, &pci) == 0)
        snprintf(card.pci, sizeof card.pci, "%04x:%02x:%02x.0", pci.domain, pci.bus, pci.device);
    return card;
}

static void add_instances(const Nvml *api, void *card_handle, Device card, DeviceList *list) {
    unsigned count = 0;
    if (!api->nvmlDeviceGetMaxMigDeviceCount || !api->nvmlDeviceGetMigDeviceHandleByIndex)
        return;
    if (api->nvmlDeviceGetMaxMigDeviceCount(card_handle, &count) != 0)
        return;
    for (unsigned i = 0; i < count && i < MOST_INSTANCES; i++) {
        void *handle = NULL;
        if (api->nvmlDeviceGetMigDeviceHandleByIndex(card_handle, i, &handle) != 0)
            continue;
        Device instance = card;
        instance.is_instance = true;
        read_uuid(api, handle, &instance);
        VEC_PUSH(list->devices, instance);
    }
}

void nvml_serve(Job *job, Buffer *reply) {
    bool with_instances = job_next_number(job) != 0;
    Nvml api = {0};
    DeviceList list = {0};
    unsigned count = start_and_count(&api, &list);
    for (unsigned i = 0; i < count; i++) {
        void *handle = NULL;
        Device card = describe_card(&api, i, &handle);
        VEC_PUSH(list.devices, card);
        if (with_instances && !card.error)
            add_instances(&api, handle, card, &list);
    }
    device_list_reply(&list, reply);
}
