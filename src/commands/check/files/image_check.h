// What a container image says of itself: its requirements, its own driver, and its lists.
#pragma once

#include "core/model/fleet.h"
#include "core/plan/request.h"
#include "read/scan/scanned.h"

typedef struct {
    Location location;
    Fleet fleet; // with the CUDA levels that the image's forward-compatibility driver gives
} ImageFleet;

typedef struct {
    Fleet outside;
    VEC(ImageFleet) images;
} ImageFleets;

ImageFleets images_check(Images images, const Request *request, Diagnostics *diags);
// The fleet as a file at this location meets it.
Fleet image_fleet_for(const ImageFleets *fleets, Location file);
