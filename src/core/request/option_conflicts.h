// Options that cannot be used beside the others that were given. None is passed over in silence.
#pragma once

#include "core/request/options.h"

// `policy` is that of the inventories and the command line together.
void option_conflicts_report(const Options *options, const Policy *policy, Diagnostics *diags);
