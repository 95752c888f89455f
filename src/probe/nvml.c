#include "os/library.h"
#include "probe/cuda_abi.h"
#include "probe/devices.h"
#include "probe/system.h"

#include <stdio.h>

enum { MOST_INSTANCES = 64 };

typedef struct {
    NVML_FUNCTIONS(LIBRARY_FIELD)
} Nvml;

static bool start(Nvml *api, DeviceList *list) {
    const LibrarySymbol symbols[] = {NVML_FUNCTIONS(LIBRARY_SYMBOL)};
    const char *error = NULL, *ignored;
    void *library = system_open_driver_library("libnvidia-ml.so.1", &error);
    if (!library) {
        list->status.has_libcuda = system_open_driver_library("libcuda.so.1", &ignored);
        device_list_fail(list, PROBE_NO_LIBRARY, "has no library to load (%s)", error);
        return false;
    }
    const char *missing = library_bind(library, symbols, COUNT_OF(symbols)),
               *path = library_path(library);
    int code = missing ? 0 : api->nvmlInit_v2();
    if (missing)
        device_list_fail(list, PROBE_BROKEN, "lacks the symbol %s (%s)", missing, path);
    else if (code && system_is_stub(path))
        device_list_fail(list, PROBE_STUB,
                         "is the toolkit's stub, %s, and not the driver's library", path);
    else if (code == ABI_NVML_DRIVER_NOT_LOADED)
        device_list_fail(list, PROBE_NO_DRIVER, "is installed, but the driver is not loaded");
    else if (code == ABI_NVML_VERSION_MISMATCH)
        device_list_fail(list, PROBE_MISMATCH, "reports a driver/library version mismatch");
    else if (code)
        device_list_fail(list, PROBE_BROKEN, "failed to start, with error %d", code);
    return list->status.state == PROBE_OK;
}

static void read_uuid(const Nvml *api, void *handle, Device *device) {
    if (!api->nvmlDeviceGetUUID || api->nvmlDeviceGetUUID(handle, device->uuid, ABI_NVML_UUID_SIZE))
        device->uuid[0] = '\0';
}

static void add_instances(const Nvml *api, void *card, Device instance, DeviceList *list) {
    unsigned count = 0;
    if (!api->nvmlDeviceGetMaxMigDeviceCount || !api->nvmlDeviceGetMigDeviceHandleByIndex ||
        api->nvmlDeviceGetMaxMigDeviceCount(card, &count))
        return;
    instance.is_instance = true;
    for (unsigned i = 0; i < count && i < MOST_INSTANCES; i++) {
        void *handle;
        if (api->nvmlDeviceGetMigDeviceHandleByIndex(card, i, &handle) == 0) {
            read_uuid(api, handle, &instance);
            VEC_PUSH(list->devices, instance);
        }
    }
}

static void add_card(const Nvml *api, unsigned index, bool with_instances, DeviceList *list) {
    Device device = {.index = (int)index};
    NvmlPciInfo pci = {0};
    void *handle = NULL;
    device.error = api->nvmlDeviceGetHandleByIndex_v2(index, &handle);
    if (!device.error)
        device.error =
            api->nvmlDeviceGetCudaComputeCapability(handle, &device.cc.major, &device.cc.minor);
    if (!device.error) {
        if (!api->nvmlDeviceGetName ||
            api->nvmlDeviceGetName(handle, device.name, ABI_NVML_NAME_SIZE))
            device.name[0] = '\0';
        read_uuid(api, handle, &device);
        if (api->nvmlDeviceGetPciInfo_v3 && api->nvmlDeviceGetPciInfo_v3(handle, &pci) == 0)
            snprintf(device.pci, sizeof device.pci, "%04x:%02x:%02x.0", pci.domain, pci.bus,
                     pci.device);
    }
    VEC_PUSH(list->devices, device);
    if (with_instances && !device.error)
        add_instances(api, handle, device, list);
}

// The newer call asks libcuda, and so sees a forward-compatibility package.
static void read_driver(const Nvml *api, ProbeStatus *status) {
    int level = 0;
    if (!api->nvmlSystemGetDriverVersion ||
        api->nvmlSystemGetDriverVersion(status->driver, ABI_NVML_DRIVER_SIZE))
        status->driver[0] = '\0';
    if ((api->nvmlSystemGetCudaDriverVersion_v2 &&
         api->nvmlSystemGetCudaDriverVersion_v2(&level) == 0) ||
        (api->nvmlSystemGetCudaDriverVersion && api->nvmlSystemGetCudaDriverVersion(&level) == 0))
        status->level = version_from_cuda(level);
}

static void fill(const void *with_instances, DeviceList *list) {
    Nvml api;
    unsigned count = 0;
    if (!start(&api, list))
        return;
    read_driver(&api, &list->status);
    int code = api.nvmlDeviceGetCount_v2(&count);
    if (code || count > MOST_DEVICES)
        device_list_fail(list, PROBE_BROKEN, "gave nonsense: error %d and a count of %u GPUs", code,
                         count);
    else if (!count)
        device_list_fail(list, PROBE_NO_DEVICE, "works, but finds no device");
    for (unsigned i = 0; i < count && list->status.state == PROBE_OK; i++)
        add_card(&api, i, *(const bool *)with_instances, list);
}

DeviceList nvml_list(bool with_instances, int seconds) {
    return device_list_probe(fill, &with_instances, seconds);
}
