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

// The forward-compatibility driver, which NVIDIA's images bring for hosts with an older one.

// Whether the name is like libcuda.so.575.57.08.
bool compat_driver_has_name(const char *name);
// The JSON in the library's note, or NULL.
const char *compat_driver_note(Blob library);
// Fills in the image's drivers. A folder counts if it holds exactly one, as for NVIDIA's hook.
void compat_drivers_find(FileSystemRoot *root, const ScanOrigin *origin, ImageFacts *image);
