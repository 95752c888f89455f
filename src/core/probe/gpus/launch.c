#include "core/probe/gpus/launch.h"

#include "core/probe/cuda_abi.h"
#include "core/probe/gpus/devices.h"
#include "core/probe/system.h"
#include "os/library.h"

#include <stdio.h>

typedef struct {
    DRIVER_FUNCTIONS(LIBRARY_FIELD)
} CudaDriver;

// A reply is why the driver would not start, a NUL, and then each Launch.
static LaunchReport read_launch_reply(const Buffer *reply) {
    LaunchReport report = {0};
    const char *refusal = buffer_text(reply);
    if (*refusal)
        report.refusal = text_excerpt(refusal);
    for (size_t at = strlen(refusal) + 1; at + sizeof(Launch) <= reply->size;
         at += sizeof(Launch)) {
        Launch launch;
        memcpy(&launch, reply->data + at, sizeof launch);
        VEC_PUSH(report.launches, launch);
    }
    return report;
}

LaunchReport launch_images(LaunchImages images, int seconds) {
    Job job = job_new(JOB_LAUNCH);
    job_add_number(&job, (int)images.count);
    FOR_EACH (image, images) {
        job_add_bytes(&job, &image->cc, sizeof image->cc);
        job_add_bytes(&job, image->bytes, image->size);
    }
    Child child = job_child(job);
    children_run(&child, 1, seconds);
    if (!child_succeeded(&child))
        return (LaunchReport){.failure = child_failure(&child)};
    return read_launch_reply(&child.output);
}

// The rest of this file runs in the restarted program.

static LaunchImages read_images(Job *job) {
    LaunchImages images = {0};
    size_t count = (size_t)job_next_number(job);
    while (images.count < count) {
        LaunchImage image = {0};
        job_next_struct(job, &image.cc, sizeof image.cc);
        image.bytes = job_next_text(job);
        VEC_PUSH(images, image);
    }
    return images;
}

static const char *error_name(const CudaDriver *api, int code) {
    const char *name = NULL;
    if (api->cuGetErrorName)
        api->cuGetErrorName(code, &name);
    return text_format("%s (%d)", text_excerpt(text_or(name, "error")), code);
}

// Returns why the driver would not start, or NULL.
static const char *start_driver(CudaDriver *api, int *gpu_count) {
    const LibrarySymbol symbols[] = {DRIVER_FUNCTIONS(LIBRARY_SYMBOL)};
    const char *error = "";
    void *library = system_open_driver_library(DRIVER_LIBRARY_CUDA, &error);
    if (!library)
        return error;
    const char *missing = library_bind(library, symbols, COUNT_OF(symbols));
    if (missing)
        return text_format("it lacks the symbol %s", missing);
    int code = api->cuInit(0);
    if (!code)
        code = api->cuDeviceGetCount(gpu_count);
    if (code)
        return error_name(api, code);
    return NULL;
}

// Returns the driver's first error, or 0.
static int run_kernel(const CudaDriver *api, int device, const char *image, int *architecture) {
    void *context = NULL;
    void *module = NULL;
    void *kernel = NULL;
    unsigned long long result = 0;
    void *arguments[] = {&result};
    int code = api->cuDevicePrimaryCtxRetain(&context, device);
    if (!code)
        code = api->cuCtxSetCurrent(context);
    if (!code)
        code = api->cuModuleLoadData(&module, image);
    if (!code)
        code = api->cuModuleGetFunction(&kernel, module, "gpuarch_probe");
    if (!code)
        code = api->cuMemAlloc_v2(&result, sizeof *architecture);
    if (!code)
        code = api->cuLaunchKernel(kernel, 1, 1, 1, 1, 1, 1, 0, NULL, arguments, NULL);
    if (!code)
        code = api->cuMemcpyDtoH_v2(architecture, result, sizeof *architecture);
    return code;
}

static void launch_on_gpu(const CudaDriver *api, int gpu, LaunchImages images, Buffer *reply) {
    int device = 0;
    Capability cc = {0};
    api->cuDeviceGet(&device, gpu);
    api->cuDeviceGetAttribute(&cc.major, ABI_CUDA_ATTRIBUTE_MAJOR, device);
    api->cuDeviceGetAttribute(&cc.minor, ABI_CUDA_ATTRIBUTE_MINOR, device);
    if (!capability_valid(cc))
        return;
    for (size_t i = 0; i < images.count; i++) {
        if (!capability_same_chip(images.items[i].cc, cc))
            continue;
        Launch launch = {.image = i, .gpu = gpu};
        int code = run_kernel(api, device, images.items[i].bytes, &launch.architecture);
        if (code)
            snprintf(launch.error, sizeof launch.error, "%s", error_name(api, code));
        buffer_add_bytes(reply, &launch, sizeof launch);
    }
}

void launch_serve(Job *job, Buffer *reply) {
    LaunchImages images = read_images(job);
    CudaDriver api = {0};
    int gpu_count = 0;
    const char *refusal = start_driver(&api, &gpu_count);
    if (refusal) {
        buffer_add(reply, refusal);
        return;
    }
    buffer_add_char(reply, '\0');
    for (int gpu = 0; gpu < gpu_count && gpu < MOST_DEVICES; gpu++)
        launch_on_gpu(&api, gpu, images, reply);
}
