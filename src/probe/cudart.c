#include "os/library.h"
#include "probe/cuda_abi.h"
#include "probe/devices.h"
#include "probe/system.h"

#include <stdio.h>

typedef struct {
    CUDART_FUNCTIONS(LIBRARY_FIELD)
} Cudart;

typedef struct {
    const Toolkit *toolkit;
    bool start;
} Job;

// Without an installed toolkit, any runtime that the loader knows will do.
static void *open_runtime(const Toolkit *toolkit, const char **error) {
    const char *own = system_toolkit_library(toolkit, "cudart");
    if (toolkit->root)
        return library_open(own ? own : system_library_name(toolkit->version, "cudart"), error);
    void *library = NULL;
    Releases releases = releases_all();
    for (size_t i = releases.count; i-- > 0 && !library;)
        library = library_open(system_library_name(releases.items[i].version, "cudart"), error);
    *error = "no libcudart is on the library path";
    return library;
}

static void fail_with_code(const Cudart *api, int code, DeviceList *list) {
    const char *text = api->cudaGetErrorString ? api->cudaGetErrorString(code) : NULL;
    if (code == ABI_CUDA_STUB_LIBRARY)
        device_list_fail(list, PROBE_STUB,
                         "loaded the toolkit's stub libcuda, and not the driver's library");
    else if (code == ABI_CUDA_INSUFFICIENT_DRIVER && !version_known(list->status.level))
        device_list_fail(list, PROBE_NO_DRIVER, "finds no driver");
    else if (code == ABI_CUDA_INSUFFICIENT_DRIVER)
        device_list_fail(list, PROBE_OLD_DRIVER,
                         "does not start on this driver, which is too old (CUDA %s)",
                         version_text(list->status.level));
    else if (code == ABI_CUDA_NO_DEVICE || code == ABI_CUDA_INVALID_DEVICE)
        device_list_fail(list, PROBE_NO_DEVICE, "works, but finds no device");
    else if (code == ABI_CUDA_DRIVER_MISMATCH || code == ABI_CUDA_COMPAT_UNSUPPORTED)
        device_list_fail(list, PROBE_MISMATCH,
                         "reports a driver/library version mismatch (error %d)", code);
    else
        device_list_fail(list, PROBE_BROKEN, "failed with error %d: %s", code,
                         text_excerpt(text ? text : "unknown"));
}

static Device describe(const Cudart *api, int index, Version runtime) {
    Device device = {.index = index};
    CudaDeviceProperties properties = {0};
    device.error = api->cudaDeviceGetAttribute(&device.cc.major, ABI_CUDA_ATTRIBUTE_MAJOR, index);
    if (!device.error)
        device.error =
            api->cudaDeviceGetAttribute(&device.cc.minor, ABI_CUDA_ATTRIBUTE_MINOR, index);
    if (!api->cudaDeviceGetPCIBusId ||
        api->cudaDeviceGetPCIBusId(device.pci, sizeof device.pci - 1, index))
        device.pci[0] = '\0';
    if (!api->cudaGetDeviceProperties || api->cudaGetDeviceProperties(&properties, index))
        return device;
    memcpy(device.name, properties.name, sizeof device.name);
    Buffer uuid = {0};
    for (size_t i = 0; i < sizeof properties.uuid; i++)
        buffer_printf(&uuid, "%s%02x", i >= 4 && i <= 10 && i % 2 == 0 ? "-" : "",
                      properties.uuid[i]);
    if (runtime.major >= 10)
        snprintf(device.uuid, sizeof device.uuid, "GPU-%s", buffer_text(&uuid));
    return device;
}

static void fill(const void *argument, DeviceList *list) {
    const Job *job = argument;
    Cudart functions, *api = &functions;
    const LibrarySymbol symbols[] = {CUDART_FUNCTIONS(LIBRARY_SYMBOL)};
    const char *error = NULL;
    system_open_driver_library("libcuda.so.1", &error); // so that the runtime finds WSL2's
    void *library = open_runtime(job->toolkit, &error);
    const char *missing = library ? library_bind(library, symbols, COUNT_OF(symbols)) : NULL;
    if (!library || missing) {
        device_list_fail(list, library ? PROBE_BROKEN : PROBE_NO_LIBRARY,
                         library ? "lacks the symbol %s" : "has no library to load (%s)",
                         library ? missing : error);
        return;
    }
    int number = 0, count = 0;
    if (api->cudaDriverGetVersion && api->cudaDriverGetVersion(&number) == 0)
        list->status.level = version_from_cuda(number);
    if (api->cudaRuntimeGetVersion && api->cudaRuntimeGetVersion(&number) == 0)
        list->status.runtime = version_from_cuda(number);
    int code = api->cudaGetDeviceCount(&count);
    if (!code && count > 0 && job->start && api->cudaFree)
        code = api->cudaFree(NULL);
    if (code || !count)
        fail_with_code(api, code ? code : ABI_CUDA_NO_DEVICE, list);
    else if (count < 0 || count > MOST_DEVICES)
        device_list_fail(list, PROBE_BROKEN, "gave nonsense: a count of %d GPUs", count);
    for (int i = 0; i < count && list->status.state == PROBE_OK; i++)
        VEC_PUSH(list->devices, describe(api, i, list->status.runtime));
}

DeviceList cudart_list(const Toolkit *toolkit, bool start, int seconds) {
    return device_list_probe(fill, &(Job){toolkit, start}, seconds);
}
