// Tells which package a file belongs to, from the records of pip, conda and dpkg.
#pragma once

#include "base/arena.h"
#include "base/map.h"
#include "base/text.h"
#include "model/package.h"

// A PyTorch, by its torch/version.py.
typedef struct {
    const char *root; // its site-packages
    Version cuda;
} TorchSite;

typedef struct {
    Arena *arena; // where what is kept goes
    Strings paths;
    Map owners;   // for each of those paths
    Map packages; // by the folder or file of their record
    VEC(TorchSite) torches;
} PackageRecords;

PackageRecords records_begin(void);
// Names a file whose package is wanted. All come before the first record.
void records_expect(PackageRecords *records, const char *path);
bool records_want(const char *path);
// Records may come in any order. One that is malformed tells as much as can be read of it.
void records_read(PackageRecords *records, const char *path, const char *text, size_t size);

// Whether a path or an address holds the name of a wheel that no index would take.
bool names_own_wheel(const char *text);
// NULL for a file that no record lists.
const Package *records_package_of(const PackageRecords *records, const char *path);
// The PyTorch of the environment that the package is in, or NULL.
const TorchSite *records_torch_beside(const PackageRecords *records, const Package *package);
