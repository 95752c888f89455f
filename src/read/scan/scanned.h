// What a scan of files, folders, packages and images finds.
#pragma once

#include "base/text.h"
#include "read/binary/code_file.h"

typedef enum {
    FOUND_NAMED,
    FOUND_IN_FOLDER,
    FOUND_IN_PACKAGE, // in a wheel, a tar archive or a system's package
    FOUND_IN_IMAGE,   // or in an unpacked root
    FOUND_NEEDED,     // a library that another file needs
} FoundHow;

typedef struct {
    CodeFile code; // in its path, "!" leads into an archive: x.whl!p/a.so, image.tar!usr/lib/a.so
    FoundHow how;
    const char *operand;   // the named path that led to it
    const char *container; // the innermost package, image or root, if there is one
    const char *needed_by; // with FOUND_NEEDED, the first file that needed it
    const char *soname;    // optional
    const char *runpath;   // or else its RPATH; optional
    uint64_t file_size;
} ScannedFile;

// Something that may hold GPU code, but could not be opened. It also has a diagnostic.
typedef struct {
    const char *path;
    const char *reason;
} Unread;

typedef enum {
    MISSING_CUDA,
    MISSING_FROM_PROGRAM, // any other that a named Linux program needs, and cannot start without
    MISSING_OTHER,        // the process that loads the file, or Windows itself, may bring it
} MissingKind;

// A library that the loader would not find. It has no diagnostic.
typedef struct {
    const char *name;
    const char *needed_by;
    MissingKind kind;
} MissingLibrary;

// The forward-compatibility driver in an image's /usr/local/cuda/compat.
typedef struct {
    const char *path;
    const char *driver; // such as "575.57.08"; NULL when the image has none
    // From the library's own note, which old ones lack.
    Version cuda;
    VEC(int) host_branches;
} CompatDriver;

// An unpacked root has these too, with no platform and no environment.
typedef struct {
    const char *path;
    const char *platform;
    Strings environment; // as NAME=VALUE
    CompatDriver compat;
} ImageFacts;

typedef VEC(ScannedFile) ScannedFiles;
typedef VEC(Unread) UnreadFiles;
typedef VEC(MissingLibrary) MissingLibraries;
typedef VEC(ImageFacts) Images;
