// Container images: what is left after all of their layers is reported as one file system.
#pragma once

#include "archive/manifest.h"
#include "archive/scan_state.h"

void image_report(Scan *scan, const ImageParts *parts, const char *path, const Origin *origin);
