// Which nvcc a build will run.
#pragma once

#include "consumer/consumer.h"

// Older names, until their last users have switched.
#define SearchOrder NvccSearch
#define ORDER_CMAKE SEARCH_AS_CMAKE
#define ORDER_TORCH SEARCH_AS_TORCH

typedef struct {
    const char *path;   // NULL when there is none
    const char *origin; // "PATH", "CUDA_HOME", ...
    bool is_missing;    // a variable names it, but it is not there
} NvccLocation;

typedef VEC(NvccLocation) NvccLocations;

NvccLocation nvcc_find(NvccSearch search);
// Takes a program, or a toolkit's folder.
NvccLocation nvcc_find_named(const char *name, const char *origin);
// Every one on the machine, each once. `named` is optional, and `site_packages` are searched for
// NVIDIA's wheels.
NvccLocations nvcc_find_all(const char *named, Strings site_packages);
