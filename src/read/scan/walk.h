// Goes through folders on disk, and through what they lead to. It leaves out the caches of
// installers, which data/installer-caches.tsv lists.
#pragma once

#include "read/scan/scan_state.h"

void scan_disk_file(Scan *scan, const char *path, const ScanOrigin *origin);
// The folder may be an unpacked root or an image, or hold some.
void scan_folder(Scan *scan, const char *path, const ScanOrigin *origin);
// Whether the walk through one of the folders has met this path.
bool folders_cover(const Scan *scan, const char *path);

// Call these two once all named folders are scanned, since they pass over what those cover. The
// first follows what Python environments import from elsewhere, such as editable installs.
void scan_python_paths(Scan *scan);
void scan_links(Scan *scan);

// How much of the path names the cache that it is, or lies in; 0 when there is none.
size_t cache_path_size(const char *path);
// Records that the cache of this path was left out.
void cache_leave_out(Scan *scan, const char *path);
// Names the caches that were left out since the last call.
void caches_report(Scan *scan);
