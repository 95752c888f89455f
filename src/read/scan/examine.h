// Looks into one file, and into the files that it holds. It reports nothing itself.
#pragma once

#include "read/archive/file_type.h"
#include "read/scan/scan_state.h"

// Each is NULL when the file holds nothing of interest. The contents may have failed to open.
ExaminedFile *examine_file(Scan *scan, Contents *contents, const char *path,
                           const ScanOrigin *origin);
// For a layer, a manifest or a configuration of an image that is a folder.
ExaminedFile *examine_image_part(Scan *scan, Contents *contents, const char *path,
                                 const ScanOrigin *origin);

// True, and counts it as read, if a file in a folder is plain data that needs no examination.
bool disk_file_dismiss(Scan *scan, const char *path);
// Gives the same result for each name of one file. A file that holds nothing of interest gives
// NULL, and leaves nothing behind in memory.
ExaminedFile *disk_file_examine(Scan *scan, const char *path, const ScanOrigin *origin);
