// What a container image says of itself: its requirements, its own driver, and its lists.
#pragma once

#include "core/model/fleet.h"
#include "core/plan/request.h"
#include "read/scan/scanned.h"

// Reads and tests an image's NVIDIA_REQUIRE_* variables, as NVIDIA's container hook does.
//
// In a value, spaces separate alternatives and commas join conditions:
// "cuda>=12.8 brand=tesla,driver>=535,driver<536".

// From worst to best, so that all of some conditions is their least, and any is their greatest.
typedef enum { TRUTH_FALSE, TRUTH_UNKNOWN, TRUTH_TRUE } Truth;

typedef enum { KEY_CUDA, KEY_DRIVER, KEY_ARCH, KEY_BRAND } ConditionKey;

typedef struct {
    ConditionKey key;
    bool if_less;
    bool if_equal;
    bool if_greater;
    const char *value;
} Condition;

typedef VEC(Condition) Conditions;

typedef struct {
    VEC(Conditions) alternatives;
    const char *malformed; // the first condition that cannot be read, or NULL
} Requirement;

Requirement requirement_read(const char *text);
// It is unknown where it depends on a driver or a brand that the group does not tell.
Truth requirement_holds(const Requirement *requirement, const Group *group);

typedef struct {
    Location location;
    Fleet fleet; // with the CUDA levels that the image's forward-compatibility driver gives
} ImageFleet;

typedef struct {
    Fleet outside;
    VEC(ImageFleet) images;
} ImageFleets;

// All that it finds are warnings and notes, since they hold only for some runtimes and programs.
ImageFleets images_check(Images images, const Request *request, Diagnostics *diags);
// The fleet as a file at this location meets it.
Fleet image_fleet_for(const ImageFleets *fleets, Location file);
