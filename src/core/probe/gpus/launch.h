// Launches the test kernel through the driver, on each visible GPU.
#pragma once

#include "core/model/capability.h"
#include "core/probe/job.h"

// A cubin or PTX, for the GPUs of one capability.
typedef struct {
    Capability cc;
    const char *bytes;
    size_t size;
} LaunchImage;

typedef VEC(LaunchImage) LaunchImages;

typedef struct {
    size_t image; // its index
    int gpu;
    int architecture; // the __CUDA_ARCH__ that the kernel reported
    char error[256];  // empty when it ran
} Launch;

typedef struct {
    const char *failure; // how the process crashed or hung, or NULL
    const char *refusal; // why the driver would not start, or NULL
    VEC(Launch) launches;
} LaunchReport;

LaunchReport launch_images(LaunchImages images, int seconds);
