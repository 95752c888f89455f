// What a container image says of itself: its requirements, its own driver, and its lists.
#pragma once

#include "core/plan/outcome.h"
#include "core/plan/request.h"
#include "read/scan/scanned.h"

typedef struct {
    Location location;
    Fleet fleet;   // with the CUDA levels that the image's forward-compatibility driver gives
    Fleet stopped; // the groups on which that driver lets no code run
} ImageFleet;

typedef struct {
    Fleet outside;
    VEC(ImageFleet) images;
} ImageFleets;

ImageFleets images_check(Images images, const Request *request, Diagnostics *diags);
// The fleet as a file at this location meets it.
Fleet image_fleet_for(const ImageFleets *fleets, Location file);
// Makes an outcome fail if no code of the image runs on its group. That has a finding of its own.
void image_stop_outcome(const ImageFleets *fleets, Location file, Outcome *outcome);
