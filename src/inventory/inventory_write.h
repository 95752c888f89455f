#pragma once

#include "inventory/aliases.h"
#include "model/fleet.h"

// Writes the groups, and those aliases that they use, so that the file stands alone.
void inventory_write(Fleet fleet, const Aliases *aliases, Buffer *out);
