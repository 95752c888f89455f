// The rules that resolve a name which is not spelled as any row of the catalogue is.
#pragma once

#include "model/catalogue.h"
#include "model/gpu_name.h"

// Tries model numbers, then names such as TITAN, then a generation, then a MIG profile.
Resolution catalogue_rules_resolve(const GpuName *query);
// For the start of a name, in which a generation or a brand alone settles nothing.
Resolution catalogue_rules_resolve_start(const GpuName *query);
