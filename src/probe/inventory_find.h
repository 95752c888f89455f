// The inventory that applies where the command line names no GPU.
#pragma once

#include "base/diag.h"

// `exec` names its own fleet here, for a gpuarch that its command runs.
#define EXEC_INVENTORY_VARIABLE "GPUARCH_EXEC_INVENTORY"
// The CMake module starts the program with this word alone, to have inventory_places() printed.
#define INVENTORY_PLACES_COMMAND "--inventory-places"

// That of $GPUARCH_INVENTORY, or else the first of inventory_places(). NULL when there is none.
const char *inventory_find(Diagnostics *diags);
// In the current folder, from `exec`, in the user's settings and in the site's. They need not
// exist.
Strings inventory_places(void);
