// Reads the words for an open fleet: 7.5+, >=T4, A100 or newer, 7.0-9.0, Volta-Hopper, Ampere, all.
#pragma once

#include "core/inventory/aliases.h"

typedef enum { RANGE_ABSENT, RANGE_READ, RANGE_FAULTY } RangeReading;

// A bound may be a capability, a generation, a model or an alias. The result is RANGE_ABSENT for
// words that are not meant as a range, and RANGE_FAULTY once a mistake in one has been reported.
RangeReading gpu_range_read(const char *text, const Aliases *aliases, const char *place,
                            GpuRange *range, Diagnostics *diags);
