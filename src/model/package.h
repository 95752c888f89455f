// An installed or packed package, as its records describe it.
#pragma once

#include "model/version.h"

typedef enum { MANAGER_PIP, MANAGER_CONDA, MANAGER_DPKG } PackageManager;

typedef struct {
    const char *name;
    const char *version; // optional
    PackageManager manager;
    const char *root;     // how the paths of its files start: site-packages, or the prefix
    const char *platform; // "x86_64", "aarch64" or "windows"; optional
    bool is_own;          // built from source by whoever installed it, and so not published
} Package;

// "torch 2.9.0"
const char *package_title(const Package *package);
// Under pip's name for it, or either of conda's.
bool package_is_torch(const Package *package);
