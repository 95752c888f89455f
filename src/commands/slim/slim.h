// Drops the GPU code that the fleet cannot use from the files that `check` has judged.
#pragma once

#include "commands/check/files/inspection.h"
#include "commands/slim/task.h"

typedef struct {
    const Inspection *inspection;
    Needs needs;
    Strings paths; // as the user named them; nothing outside them is changed
    bool is_dry_run;
    Diagnostics *diags;
} Slimming;

// A result for each inspected file, in their order. A file that serves the fleet counts as out of
// reach until a way to it is found.
SlimResults slim_first_results(const Inspection *inspection);
const InspectedFile *slim_file_of(const Slimming *slimming, SlimResults results,
                                  const SlimResult *result);
// Says which files were left as they are, and why.
void slim_report_results(const Slimming *slimming, SlimResults results);
// Says what else a change in place has touched.
void slim_report_side_effects(const Slimming *slimming, SlimResults results);

// Whether the file is a ZIP archive, which is only ever slimmed to a copy.
bool slim_is_wheel(const char *path);
