// The forward-compatibility driver, which NVIDIA's images bring for hosts with an older one.
#pragma once

#include "read/scan/scan_state.h"

// Whether the name is like libcuda.so.575.57.08.
bool compat_driver_has_name(const char *name);
// The JSON in the library's note, or NULL.
const char *compat_driver_note(Blob library);
// Fills in the image's drivers. A folder counts if it holds exactly one, as for NVIDIA's hook.
void compat_drivers_find(FileSystemRoot *root, const ScanOrigin *origin, ImageFacts *image);
