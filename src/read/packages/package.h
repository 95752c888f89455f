// An installed or packed package, as its records describe it.
#pragma once

#include "base/location.h"
#include "core/model/version.h"

typedef enum { MANAGER_PIP, MANAGER_CONDA, MANAGER_DPKG } PackageManager;

typedef enum {
    ORIGIN_INDEX,      // installed from an index, a channel or an address
    ORIGIN_ARCHIVE,    // not installed: a wheel or a conda package
    ORIGIN_LOCAL_FILE, // installed from a wheel or an archive on the installer's disk
    ORIGIN_SOURCE,     // installed from a folder or a repository
} PackageOrigin;

typedef struct {
    const char *name;
    const char *version; // optional
    PackageManager manager;
    PackageOrigin origin;
    Location root;        // site-packages, the prefix or the top of its archive; ends with a slash
    const char *platform; // "x86_64", "aarch64" or "windows"; optional
    bool is_own;          // built from source by whoever installed it, and so not published
    bool is_scanned;      // its record lies in what was named, and not merely around a file
} Package;

typedef VEC(const Package *) PackageList;

// A PyTorch, by its torch/version.py.
typedef struct {
    Location root; // its site-packages, with a slash at the end
    Version cuda;
    bool lacks_cuda; // it says so, as a build for the CPU or for ROCm does
} TorchSite;

// "torch 2.9.0"
const char *package_title(const Package *package);
// Under pip's name for it, or either of conda's.
bool package_is_torch(const Package *package);
// Whether a path or an address holds the name of a wheel that no index would take.
bool names_own_wheel(const char *text);
