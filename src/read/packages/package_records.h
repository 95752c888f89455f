// Which packages there are and which files they own, by the records of pip, conda and dpkg.
#pragma once

#include "base/arena.h"
#include "base/map.h"
#include "read/packages/package.h"

typedef struct {
    PackageList packages; // all that were met, with GPU code or without
    VEC(TorchSite) torches;

    // The rest is the reader's own.
    Arena *arena;          // where all that is kept goes, whichever arena is current
    Map by_record;         // the packages, by the folder or the file of their record
    Map owners;            // the package of each listed file that is not source
    PackageList unlisting; // conda packages that are not installed, which own their whole folder
    Map visited;           // the records that have been read, and the folders searched for more
} PackageRecords;

PackageRecords records_begin(void);
// Whether the path is that of a record. It takes nothing from the arena.
bool path_is_package_record(const char *path);
// Reads a record that lies in what was named. A record in an archive comes with its text; for
// one on disk the text is NULL. Records may come in any order, and one that is
// malformed tells as much as can be read of it.
void records_read(PackageRecords *records, Location record, const char *text);
// Reads the records of each pip or conda environment that this file on disk lies in.
void records_read_around(PackageRecords *records, const char *path);

// NULL for a file that no record lists, and for source.
const Package *records_package_of(const PackageRecords *records, Location file);
// The PyTorch of the environment that the package is in, or NULL.
const TorchSite *records_torch_beside(const PackageRecords *records, const Package *package);
