// Goes through a folder, which may be an unpacked root or an image, or hold some.
#pragma once

#include "archive/scan_state.h"

void scan_folder(Scan *scan, const char *path, const Origin *origin);
// Scans one file as the walk would.
void scan_folder_file(Scan *scan, const char *path, const Origin *origin);
// Whether the walk through one of the folders has met this path.
bool folders_cover(const Scan *scan, const char *path);
