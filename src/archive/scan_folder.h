// Goes through a folder, which may be an unpacked root or an image, or hold some.
#pragma once

#include "archive/scan_state.h"

void scan_folder(Scan *scan, const char *path, const Origin *origin);
// Scans what the environments that were met import from elsewhere, such as editable installs.
void scan_python_paths(Scan *scan);
// Follows the links that were met, once it is known which folders are scanned anyway.
void scan_links(Scan *scan);
// The unpacked root that the path leads into, as it is spelled, or NULL.
const char *enclosing_root_folder(const char *path);
