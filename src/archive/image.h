// Container images: what is left after all of their layers is reported as one file system.
#pragma once

#include "archive/scan_state.h"

// Each is false, and reports nothing, when it is no image.
bool image_report_archive(Scan *scan, const Finding *tar, const char *path, const Origin *origin);
bool image_report_folder(Scan *scan, const char *path, const Origin *origin);
