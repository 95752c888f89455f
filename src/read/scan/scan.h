// Finds the GPU code in files, folders, packages and images, and in the libraries that they need.
// Nothing that it reads is loaded, run, or written out under its own name.
#pragma once

#include "base/diag.h"
#include "core/model/fleet.h"
#include "read/binary/blob.h"
#include "read/scan/scanned.h"

typedef struct Scan Scan;

// All that is handed in is optional, but for the diagnostics.
struct Scan {
    Diagnostics *diags;
    Fleet fleet;          // for which kernels and source files are looked up
    const char *platform; // of an image, such as linux/arm64; else this machine's
    bool skips_libraries;
    void *context; // for the functions below
    void (*progress)(const Scan *scan, const char *path);
    // Whether to look into the kernels of a file that is about to be read. Of its code only the
    // path is known, and in an image that path also names the layer.
    bool (*wants_kernels)(const Scan *scan, const ScannedFile *file);
    // Records say which package owns a file. Those in what was scanned, and those of the
    // environment around a file, are handed over last. Their paths start as the files' paths do.
    // The text ends with a NUL, and may be freed after the call.
    bool (*wants_record)(const char *path);
    void (*read_record)(Scan *scan, const char *path, const char *text, size_t size);

    ScannedFiles found; // each file with GPU code, once
    UnreadFiles unread;
    MissingLibraries missing;
    Images images;
    size_t files_read;

    struct ScanState *state;
};

// "-" is standard input. What cannot be read is reported, and the scan goes on. A later call adds
// to the results.
void scan_paths(Scan *scan, Strings paths);
void scan_path(Scan *scan, const char *path);
// Scans bytes as if the user had named a file that holds them.
void scan_blob(Scan *scan, Blob blob, const char *path);
