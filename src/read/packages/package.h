// An installed or packed package, as its records describe it.
#pragma once

#include "base/arena.h"
#include "base/map.h"
#include "base/text.h"
#include "core/model/version.h"

typedef enum { MANAGER_PIP, MANAGER_CONDA, MANAGER_DPKG } PackageManager;

typedef struct {
    const char *name;
    const char *version; // optional
    PackageManager manager;
    const char *root;     // how the paths of its files start: site-packages, or the prefix
    const char *platform; // "x86_64", "aarch64" or "windows"; optional
    bool is_own;          // built from source by whoever installed it, and so not published
} Package;

typedef struct {
    const Package *package; // NULL until a record lists the file
} FileOwner;

// A PyTorch, by its torch/version.py.
typedef struct {
    const char *root; // its site-packages
    Version cuda;
    bool lacks_cuda; // it says so, as a build for the CPU or for ROCm does
} TorchSite;

// Which package each file with GPU code belongs to.
typedef struct {
    Arena *arena; // where what is kept goes
    Strings paths;
    Map owners;   // a FileOwner for each of those paths
    Map packages; // by the folder or file of their record
    VEC(TorchSite) torches;
    VEC(const Package *) torch_packages; // those that pip installed, with GPU code or without
} PackageRecords;

// "torch 2.9.0"
const char *package_title(const Package *package);
// Under pip's name for it, or either of conda's.
bool package_is_torch(const Package *package);
// Whether a path or an address holds the name of a wheel that no index would take.
bool names_own_wheel(const char *text);
// NULL for a file that no record lists.
const Package *records_package_of(const PackageRecords *records, const char *path);
// The PyTorch of the environment that the package is in, or NULL.
const TorchSite *records_torch_beside(const PackageRecords *records, const Package *package);
