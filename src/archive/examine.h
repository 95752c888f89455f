// Looks into one file, and into the files that it holds. It reports nothing itself.
#pragma once

#include "archive/file_type.h"
#include "archive/scan_state.h"

// Each is NULL when the file holds nothing of interest. The contents may have failed to open.
Finding *examine_file(Scan *scan, Contents *contents, const char *path, const Origin *origin);
// For a layer, a manifest or a configuration of an image that is a folder.
Finding *examine_image_part(Scan *scan, Contents *contents, const char *path, const Origin *origin);
