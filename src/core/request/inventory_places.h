// The inventory that applies where the command line names no GPU.
#pragma once

#include "base/diag.h"
#include "core/plan/request.h"

typedef struct {
    const char *path; // NULL when there is none
    FleetSource source;
} FoundInventory;

// That of $GPUARCH_INVENTORY, or else the first that exists in the current folder, from `exec`, in
// the user's settings and in the site's.
FoundInventory inventory_find(Diagnostics *diags);
// Each path at which the user's or the site's inventory may be.
Strings inventory_default_paths(void);
