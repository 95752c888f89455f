// Finds the GPU code in files, folders, packages and images, and in the libraries that they need.
// Nothing that it reads is loaded, run, or written out under its own name. It judges nothing.
//
// Each named path goes through these stages:
//   1. Read: a folder is listed (walk.c), and each file is looked into (examine.c).
//   2. Merge: the layers of an image become one tree of files (image/).
//   3. Attach: the records of packages are read, and each file gets its package (results.c).
//   4. Resolve: once all paths are read, the libraries that the files need are found (loader/).
// A file's package decides how deep its code is read. On disk the records are therefore read before
// the files. An archive is read only once, so both depths are kept there until stage 3 chooses.
#pragma once

#include "base/diag.h"
#include "core/model/fleet.h"
#include "read/binary/blob.h"
#include "read/packages/package_records.h"
#include "read/scan/scanned.h"

// Whose kernels are looked into, which takes far longer than reading the targets.
typedef enum { KERNELS_OF_NONE, KERNELS_OF_OWN_CODE, KERNELS_OF_ALL } KernelScope;

typedef struct {
    // What to do. All but the diagnostics may be left zeroed.
    Diagnostics *diags;
    Fleet fleet;          // for which kernels and source files are looked up
    const char *platform; // of an image, such as linux/arm64; else this machine's
    const char *activity; // the first word of a line of progress, such as "checking"
    KernelScope kernels;
    bool are_built;         // the named paths have just been built
    bool wants_kernel_sets; // of all own code, and not only of loose files and code among data
    bool skips_libraries;
    bool finds_packages; // and the ties of binaries to CUDA

    // The results.
    ScannedFiles found; // each file with GPU code, once
    ScannedFiles tied;  // each file that has ties to CUDA, once, with GPU code or without
    PackageRecords records;
    UnreadFiles unread;
    MissingLibraries missing;
    Images images;
    size_t files_read;

    struct ScanState *state;
} Scan;

// "-" is standard input. What cannot be read is reported, and the scan goes on. A later call adds
// to the results.
void scan_paths(Scan *scan, Strings paths);
void scan_path(Scan *scan, const char *path);
// Scans bytes as if the user had named a file that holds them.
void scan_blob(Scan *scan, Blob blob, const char *path);

// Whose code a file is. That decides how deep the scan looks into it, and how it is judged.

// Own code is what the user built, and what is named unless data/ knows it. The rest came from an
// index or with the system. This never goes by the file's code, which may not have been read yet.
bool file_is_own(const ScannedFile *file);
// False for a file that is not own code whatever its package turns out to be.
bool file_may_be_own(const KnownLibrary *library);

// Whether there is a package, and it is of pip or conda.
bool package_is_in_environment(const Package *package);
// Whether the named path is an environment or a part of one, and holds no own code beside it.
bool operand_is_environment(const char *operand, const Scan *scan);
