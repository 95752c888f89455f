// Finds the GPU code in files, wheels and folders. Nothing that it reads is loaded or run.
#pragma once

#include "base/diag.h"
#include "base/map.h"
#include "binary/blob.h"
#include "model/code_file.h"

typedef struct Scan {
    CodeFiles files; // those with GPU code
    size_t files_read;
    Diagnostics *diags;
    void (*progress)(const struct Scan *scan, const char *path); // optional
    Map visited;                                                 // by device and inode
} Scan;

// A damaged file is reported, and the scan goes on.
void scan_path(Scan *scan, const char *path);
// Scans bytes as if the user had named a file that holds them.
void scan_blob(Scan *scan, Blob blob, const char *path);
