// Files on disk, which links make appear under several names.
#pragma once

#include "archive/scan_state.h"

// Gives the same finding for each name of one file. A file that holds nothing of interest gives
// NULL, and leaves nothing behind in memory.
Finding *disk_file_examine(Scan *scan, const char *path, const Origin *origin);
