// The groups that --gpu, --fallback and --driver describe.
#pragma once

#include "core/inventory/inventory.h"
#include "core/request/options.h"

// The names may be the inventories' aliases. Reports each one that does not resolve.
Fleet named_gpus_resolve(const Options *options, const Aliases *aliases, Diagnostics *diags);
// The words of --fallback, or else of $GPUARCH_FALLBACK; NULL where neither is given.
const char *fallback_list(const Options *options);
// The groups of those words, which must be there.
Fleet fallback_resolve(const Options *options, const Aliases *aliases, Diagnostics *diags);
