// The caches of installers, which are not judged: data/installer-caches.tsv.
#pragma once

#include "read/scan/scan_state.h"

// How much of the path names the cache that it is, or lies in; 0 when there is none.
size_t cache_path_size(const char *path);
// Records that the cache of this path was left out.
void cache_leave_out(Scan *scan, const char *path);
// Names those that were left out since the last call.
void caches_report(Scan *scan);

// The symbolic links that a walk through a folder meets.

// Follows them, once it is known which folders are scanned anyway.
void scan_links(Scan *scan);

// What the Python environments that a walk meets import from elsewhere, such as editable installs.

void scan_python_paths(Scan *scan);

// Goes through a folder, which may be an unpacked root or an image, or hold some.

void scan_folder(Scan *scan, const char *path, const ScanOrigin *origin);

// Whether the walk through one of the folders has met this path.
bool folders_cover(const Scan *scan, const char *path);
