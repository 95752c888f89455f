// Reports the kernels that are empty, only trap or are absent in the code that a group loads.
#pragma once

#include "commands/check/files/inspection.h"

// Warns of those in own code, and names the first few.
void kernel_findings_report(InspectedFiles files, Diagnostics *diags);
// Names them all. Those in published code, where they are ordinary, get a note.
void kernel_findings_list_all(InspectedFiles files, Diagnostics *diags);
