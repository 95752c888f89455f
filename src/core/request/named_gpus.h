// The groups that --gpu and --driver describe.
#pragma once

#include "core/inventory/inventory.h"
#include "core/request/options.h"

// The names may be the inventories' aliases. Reports each one that does not resolve.
Fleet named_gpus_resolve(const Options *options, const Aliases *aliases, Diagnostics *diags);
