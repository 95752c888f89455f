#pragma once

#include "commands/import/input.h"

// The BlockReader of the table that nvidia-smi prints by default.
size_t smi_table_read(Input *input, size_t first);
