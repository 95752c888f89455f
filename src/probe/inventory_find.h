// The inventory that applies where the command line names no GPU.
#pragma once

#include "base/diag.h"

// That of $GPUARCH_INVENTORY, or else the first in the current folder, the user's settings and the
// site's settings. NULL when there is none.
const char *inventory_find(Diagnostics *diags);
