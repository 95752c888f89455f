// Which nvcc a build will run.
#pragma once

#include "base/text.h"

typedef enum { ORDER_CMAKE, ORDER_TORCH } SearchOrder;

typedef struct {
    const char *path;   // NULL when there is none
    const char *origin; // "PATH", "CUDA_HOME", ...
    bool is_missing;    // a variable names it, but it is not there
} NvccLocation;

typedef VEC(NvccLocation) NvccLocations;

NvccLocation nvcc_find(SearchOrder order);
// Takes a program, or a toolkit's folder.
NvccLocation nvcc_find_named(const char *name, const char *origin);
// Every one on the machine, each once. `named` is optional, and `site_packages` are searched for
// NVIDIA's wheels.
NvccLocations nvcc_find_all(const char *named, Strings site_packages);
