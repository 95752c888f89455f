// The caches of installers, which are not judged: data/installer-caches.tsv.
#pragma once

#include "archive/scan_state.h"

// How much of the path names the cache that it is, or lies in; 0 when there is none.
size_t cache_path_size(const char *path);
// Records that the cache of this path was left out.
void cache_leave_out(Scan *scan, const char *path);
// Names those that were left out since the last call.
void caches_report(Scan *scan);
