// The parts of NVML, the CUDA runtime, the driver API and NVRTC that are called. Declaring them
// here lets gpuarch build without a toolkit; tests/abi compares them with the real headers.
#pragma once

#include <stddef.h>

typedef struct {
    char legacy_bus_id[16];
    unsigned domain;
    unsigned bus;
    unsigned device;
    unsigned device_id;
    unsigned subsystem_id;
    char bus_id[32];
} NvmlPciInfo;

enum {
    ABI_NVML_DRIVER_NOT_LOADED = 9,
    ABI_NVML_NO_PERMISSION = 4,
    ABI_NVML_VERSION_MISMATCH = 18,
    ABI_NVML_NAME_SIZE = 96,
    ABI_NVML_UUID_SIZE = 96,
    ABI_NVML_DRIVER_SIZE = 80,
    ABI_CUDA_STUB_LIBRARY = 34,
    ABI_CUDA_INSUFFICIENT_DRIVER = 35,
    ABI_CUDA_NO_DEVICE = 100,
    ABI_CUDA_INVALID_DEVICE = 101,
    ABI_CUDA_DRIVER_MISMATCH = 803,
    ABI_CUDA_COMPAT_UNSUPPORTED = 804,
    ABI_CUDA_ATTRIBUTE_MAJOR = 75,
    ABI_CUDA_ATTRIBUTE_MINOR = 76,
    ABI_NVRTC_INVALID_OPTION = 5,
    ABI_NVRTC_COMPILATION = 6,
};

// Only the start of cudaDeviceProp has stayed the same since CUDA 10; the rest is room.
typedef struct {
    char name[256];
    unsigned char uuid[16];
    size_t rest[512];
} CudaDeviceProperties;

// clang-format off
#define NVML_FUNCTIONS(X) \
    X(true, int, nvmlInit_v2, (void)) \
    X(true, int, nvmlDeviceGetCount_v2, (unsigned *)) \
    X(true, int, nvmlDeviceGetHandleByIndex_v2, (unsigned, void **)) \
    X(true, int, nvmlDeviceGetCudaComputeCapability, (void *, int *, int *)) \
    X(false, int, nvmlDeviceGetName, (void *, char *, unsigned)) \
    X(false, int, nvmlDeviceGetUUID, (void *, char *, unsigned)) \
    X(false, int, nvmlDeviceGetPciInfo_v3, (void *, NvmlPciInfo *)) \
    X(false, int, nvmlDeviceGetMaxMigDeviceCount, (void *, unsigned *)) \
    X(false, int, nvmlDeviceGetMigDeviceHandleByIndex, (void *, unsigned, void **)) \
    X(false, int, nvmlSystemGetDriverVersion, (char *, unsigned)) \
    X(false, int, nvmlSystemGetCudaDriverVersion, (int *)) \
    X(false, int, nvmlSystemGetCudaDriverVersion_v2, (int *))

#define CUDART_FUNCTIONS(X) \
    X(true, int, cudaGetDeviceCount, (int *)) \
    X(true, int, cudaDeviceGetAttribute, (int *, int, int)) \
    X(false, int, cudaDriverGetVersion, (int *)) \
    X(false, int, cudaRuntimeGetVersion, (int *)) \
    X(false, int, cudaDeviceGetPCIBusId, (char *, int, int)) \
    X(false, int, cudaGetDeviceProperties, (CudaDeviceProperties *, int)) \
    X(false, int, cudaFree, (void *)) \
    X(false, const char *, cudaGetErrorString, (int))

#define DRIVER_FUNCTIONS(X) \
    X(true, int, cuInit, (unsigned)) \
    X(true, int, cuDeviceGetCount, (int *)) \
    X(true, int, cuDeviceGet, (int *, int)) \
    X(true, int, cuDeviceGetAttribute, (int *, int, int)) \
    X(true, int, cuDevicePrimaryCtxRetain, (void **, int)) \
    X(true, int, cuCtxSetCurrent, (void *)) \
    X(true, int, cuModuleLoadData, (void **, const void *)) \
    X(true, int, cuModuleGetFunction, (void **, void *, const char *)) \
    X(true, int, cuMemAlloc_v2, (unsigned long long *, size_t)) \
    X(true, int, cuMemcpyDtoH_v2, (void *, unsigned long long, size_t)) \
    X(true, int, cuLaunchKernel, (void *, unsigned, unsigned, unsigned, unsigned, unsigned, \
                                  unsigned, unsigned, void *, void **, void **)) \
    X(false, int, cuGetErrorName, (int, const char **))

#define NVRTC_FUNCTIONS(X) \
    X(true, int, nvrtcVersion, (int *, int *)) \
    X(true, int, nvrtcCreateProgram, (void **, const char *, const char *, int, \
                                      const char *const *, const char *const *)) \
    X(true, int, nvrtcCompileProgram, (void *, int, const char *const *)) \
    X(true, int, nvrtcGetProgramLogSize, (void *, size_t *)) \
    X(true, int, nvrtcGetProgramLog, (void *, char *)) \
    X(true, int, nvrtcGetPTXSize, (void *, size_t *)) \
    X(true, int, nvrtcGetPTX, (void *, char *)) \
    X(false, int, nvrtcGetCUBINSize, (void *, size_t *)) \
    X(false, int, nvrtcGetCUBIN, (void *, char *))
// clang-format on
