// What a container image says of itself: its requirements, its own driver, and its lists.
#pragma once

#include "model/scanned.h"
#include "plan/request.h"

typedef struct {
    const char *path;
    Fleet fleet; // with the CUDA levels that the image's forward-compatibility driver gives
} ImageFleet;

typedef struct {
    Fleet outside;
    VEC(ImageFleet) images;
} ImageFleets;

// All that it finds are warnings and notes, since they hold only for some runtimes and programs.
ImageFleets images_check(Images images, const Request *request, Diagnostics *diags);
// The fleet as a file at this path meets it.
Fleet image_fleet_for(const ImageFleets *fleets, const char *path);
