// A column width cuts sinfo's values without a mark: gpu:v100:2,gpu:t4:2 becomes a valid
// gpu:v100:2.
#pragma once

#include "commands/import/tables/rows.h"

// Reports a GRES that may have been cut, and then returns false. Of features that may have been
// cut it drops the last, since "a10" may be what is left of "a100". The delimiter is ' ' where
// nothing but blanks parts the columns.
bool sinfo_check_widths(GpuTable *table, char delimiter);
