// Archives and folders that turn out to hold images. Each of these is false, and reports nothing,
// when there is none. Files that lie beside an image's parts are left for the caller to report.
#pragma once

#include "read/scan/scan_state.h"

// The files at an image's top, of which it has at least one.
#define IMAGE_DOCUMENTS "oci-layout index.json manifest.json"

// Also reports the archive's fault, if it has one.
bool image_report_archive(Scan *scan, const ExaminedFile *archive, Location location,
                          const ScanOrigin *origin);
bool image_report_folder(Scan *scan, const char *path, const ScanOrigin *origin);
