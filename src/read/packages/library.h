// What is known about published code: the rows of data/libraries.tsv and data/packages.tsv.
#pragma once

#include "core/model/capability.h"
#include "read/packages/package.h"

typedef enum { MAKER_NVIDIA, MAKER_PYTORCH, MAKER_OTHER } LibraryMaker;

// Which of a file's containers must load.
typedef enum {
    NEEDS_PLAIN,   // all but those of only `a` or `f` code, and those outside the usual sections
    NEEDS_GENERAL, // those that span the most generations
    NEEDS_ANY,
    NEEDS_EVERY, // as in own code
} ContainerNeeds;

typedef struct {
    const char *name;
    LibraryMaker maker;
    ContainerNeeds needs;
    const char *only_for;     // the one thing that PyTorch needs it for; optional
    Capability dropped;       // which newer releases have no code for, ...
    const char *last_release; // ... and the last release that has; optional
} KnownLibrary;

// What a file is to its package. data/packages.tsv explains each.
typedef enum { USE_USUAL, USE_REQUIRED, USE_PER_GPU, USE_OPTIONAL, USE_LOOSE } UseInPackage;

typedef struct {
    UseInPackage use;
    ContainerNeeds needs;
} KnownFile;

// Goes by the file's name, as Linux, Windows and auditwheel spell it. NULL for any other file.
const KnownLibrary *library_find(const char *path);
// Whether it is NVIDIA's, and the package is a wheel of another project. The package is optional.
bool library_is_bundled(const KnownLibrary *library, const Package *package);
// Whether data/unsearched-libraries.tsv has it.
bool library_is_unsearched(const char *path);

bool package_is_known(const Package *package);
// `path` is the text of the file's location. The result is zeroed where no row fits.
KnownFile package_file_find(const Package *package, const char *path);
