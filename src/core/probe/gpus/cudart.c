#include <stdio.h>

#include "core/probe/cuda_abi.h"
#include "core/probe/gpus/devices.h"
#include "core/probe/system.h"
#include "os/library.h"
#include "os/process.h"

// Lists the GPUs as the CUDA runtime sees them.

enum { FIRST_MAJOR_WITH_UUID = 10 };

typedef struct {
    CUDART_FUNCTIONS(LIBRARY_FIELD)
} Cudart;

// Without an installed toolkit, any runtime that the loader knows will do, the newest first.
static Strings runtime_candidates(const Toolkit *toolkit) {
    Strings names = {0};
    if (toolkit->root) {
        VEC_PUSH(names, system_library_to_load(toolkit, "cudart"));
        return names;
    }
    Releases releases = releases_all();
    for (size_t i = releases.count; i > 0; i--)
        strings_add_unique(&names, system_library_name(releases.items[i - 1].version, "cudart"));
    return names;
}

static DeviceList query_cuda_runtime(bool starts, const Toolkit *toolkit, int seconds) {
    Job job = job_new(JOB_CUDART);
    job_add_number(&job, starts);
    job_add_list(&job, runtime_candidates(toolkit));
    return device_list_ask(job, seconds);
}

DeviceList cudart_devices(const Toolkit *toolkit, int seconds) {
    return query_cuda_runtime(false, toolkit, seconds);
}

ProbeStatus cudart_start(const Toolkit *toolkit, int seconds) {
    return query_cuda_runtime(true, toolkit, seconds).status;
}

// The rest of this file runs in the restarted program.

static void *open_runtime(Strings candidates, const char **error) {
    // The driver is loaded first, since the runtime would not find the one of WSL2.
    system_open_driver_library(DRIVER_LIBRARY_CUDA, error);
    FOR_EACH (name, candidates) {
        void *library = library_open(*name, error);
        if (library)
            return library;
    }
    if (candidates.count > 1)
        *error = system_kind() == SYSTEM_WINDOWS ? "no cudart DLL is on PATH"
                                                 : "no libcudart is on the library path";
    return NULL;
}

static bool load_runtime(Strings candidates, Cudart *api, DeviceList *list) {
    const LibrarySymbol symbols[] = {CUDART_FUNCTIONS(LIBRARY_SYMBOL)};
    const char *error = "";
    void *library = open_runtime(candidates, &error);
    if (!library) {
        device_list_fail(list, PROBE_NO_LIBRARY, "has no library to load (%s)", error);
        return false;
    }
    const char *missing = library_bind(library, symbols, COUNT_OF(symbols));
    if (missing) {
        device_list_fail(list, PROBE_BROKEN, "lacks the symbol %s", missing);
        return false;
    }
    int number = 0;
    if (api->cudaDriverGetVersion && api->cudaDriverGetVersion(&number) == 0)
        list->status.level = version_from_cuda(number);
    if (api->cudaRuntimeGetVersion && api->cudaRuntimeGetVersion(&number) == 0)
        list->status.runtime = version_from_cuda(number);
    return true;
}

static const char *error_text(const Cudart *api, int code) {
    if (!api->cudaGetErrorString)
        return "unknown";
    return text_excerpt(text_or(api->cudaGetErrorString(code), "unknown"));
}

static void fail_with_code(const Cudart *api, int code, DeviceList *list) {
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
                         error_text(api, code));
}

// As NVML spells it: GPU-01234567-89ab-cdef-0123-456789abcdef.
static const char *uuid_text(const unsigned char *bytes) {
    static const size_t GROUP_SIZES[] = {4, 2, 2, 2, 6};
    Buffer text = {0};
    buffer_add(&text, "GPU");
    for (size_t group = 0; group < COUNT_OF(GROUP_SIZES); group++) {
        buffer_add_char(&text, '-');
        for (size_t i = 0; i < GROUP_SIZES[group]; i++)
            buffer_printf(&text, "%02x", *bytes++);
    }
    return buffer_text(&text);
}

static Device describe_runtime_result(const Cudart *api, int index, Version runtime) {
    Device device = {.index = index};
    device.error = api->cudaDeviceGetAttribute(&device.cc.major, ABI_CUDA_ATTRIBUTE_MAJOR, index);
    if (!device.error)
        device.error =
            api->cudaDeviceGetAttribute(&device.cc.minor, ABI_CUDA_ATTRIBUTE_MINOR, index);
    if (!api->cudaDeviceGetPCIBusId ||
        api->cudaDeviceGetPCIBusId(device.pci, sizeof device.pci - 1, index) != 0)
        device.pci[0] = '\0';

    CudaDeviceProperties properties = {0};
    if (!api->cudaGetDeviceProperties || api->cudaGetDeviceProperties(&properties, index) != 0)
        return device;
    memcpy(device.name, properties.name, sizeof device.name);
    if (runtime.major >= FIRST_MAJOR_WITH_UUID)
        snprintf(device.uuid, sizeof device.uuid, "%s", uuid_text(properties.uuid));
    return device;
}

// Returns the number of devices, or 0 after a failure.
static int count_devices(const Cudart *api, DeviceList *list) {
    int count = 0;
    int code = api->cudaGetDeviceCount(&count);
    if (code)
        fail_with_code(api, code, list);
    else if (count == 0)
        fail_with_code(api, ABI_CUDA_NO_DEVICE, list);
    else if (count < 0 || count > MOST_DEVICES)
        device_list_fail(list, PROBE_BROKEN, "gave nonsense: a count of %d GPUs", count);
    else
        return count;
    return 0;
}

void cudart_serve(Job *job, Buffer *reply) {
    bool starts = job_next_number(job) != 0;
    Cudart api = {0};
    DeviceList list = {0};
    int count = load_runtime(job_next_list(job), &api, &list) ? count_devices(&api, &list) : 0;
    for (int i = 0; i < count && !starts; i++)
        VEC_PUSH(list.devices, describe_runtime_result(&api, i, list.status.runtime));
    // Freeing nothing is the usual way to make the runtime create its context.
    int code = starts && count && api.cudaFree ? api.cudaFree(NULL) : 0;
    if (code)
        fail_with_code(&api, code, &list);
    device_list_reply(&list, reply);
}

// Asks whether the driver's library for CUDA programs is there, without starting the driver.

static const char LOADS[] = "loads";

bool driver_library_loads(int seconds) {
    Child child = job_child(job_new(JOB_DRIVER_LOADS));
    children_run(&child, 1, seconds);
    return child_succeeded(&child) && text_equal(buffer_text(&child.output), LOADS);
}

// This runs in the restarted program.
void driver_serve_loads(Job *job, Buffer *reply) {
    (void)job;
    const char *ignored;
    void *library = system_open_driver_library(DRIVER_LIBRARY_CUDA, &ignored);
    if (library && !system_is_stub(library_path(library)))
        buffer_add(reply, LOADS);
}
