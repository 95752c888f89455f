// The inventory that applies where the command line names no GPU.
#pragma once

#include "base/diag.h"
#include "core/plan/request.h"

// The CMake module starts the program with this word alone, to have inventory_places() printed.
#define INVENTORY_PLACES_COMMAND "--inventory-places"

typedef struct {
    const char *path; // NULL when there is none
    FleetSource source;
} FoundInventory;

// That of $GPUARCH_INVENTORY, or else the first of inventory_places() that exists.
FoundInventory inventory_find(Diagnostics *diags);
// In the current folder, from `exec`, in the user's settings and in the site's. They need not
// exist.
Strings inventory_places(void);
