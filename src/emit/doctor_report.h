// The report of `gpuarch doctor`, as text and as JSON. An unknown text is NULL, an unknown index
// -1.
#pragma once

#include "emit/page.h"
#include "model/toolkit.h"
#include "plan/outcome.h"

typedef struct {
    const char *path, *origin;
    Version version;
    bool for_cmake, for_torch;
} NvccFinding;

typedef struct {
    const char *name, *pci, *uuid;
    Capability cc;
    int physical_index, cuda_index;
} GpuFinding;

typedef struct {
    const char *name, *value;
    Outcomes outcomes; // none when it names no architecture, or there is no fleet
} ListFinding;

typedef struct {
    VEC(NvccFinding) nvccs;
    Toolkit toolkit;
    Version nvrtc, cudart;
    const char *host_compiler;
    bool host_compiler_works;
    Driver driver;
    Version level;
    VEC(GpuFinding) gpus;
    const char *visible_devices, *device_order;
    bool order_from_runtime; // the CUDA indices were asked for, not worked out
    const char *fleet_origin;
    Outcomes fleet;
    const char *torch_version, *torch_folder;
    Version torch_cuda;
    Targets torch_targets;
    Outcomes torch_kernels;
    VEC(ListFinding) lists;
    const Diagnostics *diags;
} DoctorReport;

void doctor_report_page(const DoctorReport *report, Page *page);
void doctor_report_json(const DoctorReport *report, Buffer *out);
