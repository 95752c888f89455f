// Reports the kernels that are empty, only trap or are absent in the code that a group loads.
#pragma once

#include "commands/check/files/inspection.h"

// Names the first few in own code, or else all of them in every file.
void kernel_findings_report(InspectedFiles files, bool lists_every_kernel, Diagnostics *diags);
