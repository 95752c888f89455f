// What a scan of files, folders, packages and images finds.
#pragma once

#include "base/location.h"
#include "read/binary/code_file.h"
#include "read/packages/compilers.h"
#include "read/packages/library.h"
#include "read/packages/package.h"

typedef enum {
    FOUND_NAMED,
    FOUND_IN_FOLDER,
    FOUND_IN_PACKAGE, // in a wheel, a tar archive or a system's package
    FOUND_IN_IMAGE,   // or in an unpacked root
    FOUND_NEEDED,     // a library that another file needs
} FoundHow;

typedef struct {
    Location location;
    CodeFile code; // its path is the text of the location
    FoundHow how;
    bool is_asked_for;             // it was named, or lies in a package that was
    const char *operand;           // the named path that led to it
    const char *container;         // the innermost package, image or root, if there is one
    Location needed_by;            // with FOUND_NEEDED, a file that needs it; else zeroed
    const Package *needer_package; // the package of that file; optional
    bool is_built;                 // it lies in a path that has just been built
    bool is_from_machine;          // a needed library of this machine, outside all that was named
    const Package *package;        // optional
    const KnownLibrary *library;   // optional
    bool is_own;                   // see ownership.h
    const CudaTies *ties;          // optional
} ScannedFile;

// Something that may hold GPU code, but could not be opened. It also has a diagnostic.
typedef struct {
    const char *path;
    const char *reason;
} Unread;

// A library that the loader would not find. It has no diagnostic.
typedef struct {
    const char *name;
    const char *needed_by;
    // It is CUDA's, or a named Linux program cannot start without it. Any other may come with the
    // process that loads the file, or with Windows itself.
    bool is_essential;
    const Package *package; // of the file that needs it; optional
} MissingLibrary;

// The forward-compatibility driver in an image.
typedef struct {
    const char *driver; // such as "575.57.08"; NULL when the image has none
    // From the library's own note, which old ones lack.
    Version cuda;
    VEC(int) host_branches;
} CompatDriver;

// An unpacked root has these too, with no platform and no environment.
typedef struct {
    Location location;
    const char *platform;
    Strings environment; // as NAME=VALUE
    // Each is in a folder of /usr/local/cuda.
    CompatDriver compat;        // compat: NVIDIA's hook puts it first on any GPU
    CompatDriver tested_compat; // compat/lib.real: NGC's entry script takes it only where it works
    CompatDriver orin_compat;   // compat_orin: the hook takes it on an Orin, in place of the first
} ImageFacts;

typedef VEC(ScannedFile) ScannedFiles;
typedef VEC(Unread) UnreadFiles;
typedef VEC(MissingLibrary) MissingLibraries;
typedef VEC(ImageFacts) Images;
