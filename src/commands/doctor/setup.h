// What is installed on this machine, as `doctor` finds it. An unknown text is NULL.
#pragma once

#include "base/diag.h"
#include "core/model/toolkit.h"
#include "core/plan/request.h"
#include "core/probe/gpus/gpus.h"
#include "core/probe/torch_install.h"

enum { NO_INDEX = -1 };

typedef struct {
    const char *path;
    const char *origin;  // "PATH", "CUDA_HOME", ...
    Toolkit toolkit;     // of an unknown version when it did not answer
    const char *failure; // why it did not answer
    bool for_cmake;
    bool for_torch;
} FoundNvcc;

typedef struct {
    VEC(FoundNvcc) nvccs;
    Toolkit chosen;    // the one that this run plans with
    Toolkit for_torch; // the one that PyTorch would build with
    // A variable that leads PyTorch to an nvcc that is not there, and that path.
    const char *dangling_variable;
    const char *dangling_path;

    // The rest is about the chosen toolkit, and is known only if it has an nvcc.
    Version nvrtc;
    const char *nvrtc_failure;
    const char *host_compiler; // in its own words
    bool host_compiler_works;
    Diagnostics host_compiler_faults;
} ToolkitSetup;

typedef struct {
    const char *name;
    const char *pci;
    const char *uuid;
    Capability cc;
    int physical_index;
    int cuda_index; // NO_INDEX when CUDA does not see it
} FoundGpu;

typedef struct {
    VEC(FoundGpu) cards;
    Fleet visible; // a group for each model that CUDA sees
    Driver driver;
    Version level;
    bool has_cudart;
    Version cudart;              // on Windows, it tells this only where there is a driver
    const char *visible_devices; // CUDA_VISIBLE_DEVICES
    const char *device_order;    // CUDA_DEVICE_ORDER
    bool order_from_runtime;     // the CUDA indices were asked for, not worked out
    Diagnostics driver_faults;   // none when the driver works, or there simply is none
    bool lacks_driver_library;   // there are cards, but libcuda does not load
    const char *runtime_failure; // why the toolkit's runtime did not start, beside a working driver
    const char *runtime_fix;
} GpuSetup;

typedef struct {
    ToolkitSetup toolkits;
    GpuSetup gpus;
    TorchInstall torch;
    Strings environment; // NAME=VALUE
} Setup;

// `named_nvcc` is that of --nvcc, and optional.
Setup setup_find(const char *named_nvcc, const Request *request, const TorchInstall *torch);
