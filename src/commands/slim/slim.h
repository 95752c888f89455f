// Drops the GPU code that the fleet cannot use from the files that `check` has judged.
#pragma once

#include "commands/check/files/inspection.h"
#include "commands/slim/edits.h"
#include "commands/slim/task.h"

// A file on a disk that is to be slimmed.
typedef struct {
    Strings names;
    SlimResult *result;
} SlimOrder;

typedef VEC(SlimOrder) SlimOrders;

typedef struct {
    const Inspection *inspection;
    const Policy *policy;
    Strings paths; // as the user named them; nothing outside them is changed
    bool is_dry_run;
    void (*progress)(size_t file_number, const char *path);
    // Does as many of the orders as it likes. What it leaves or fails at is done afterwards.
    void (*side_by_side)(SlimOrders orders, const Needs *needs);
    Diagnostics *diags;
} Slimming;

// Each gives a result for every inspected file, and reports those that were left as they are.
SlimResults slim_in_place(const Slimming *slimming);
// For one named file or wheel, which stays as it is.
SlimResults slim_to_copy(const Slimming *slimming, const char *output);

// Whether the file is a ZIP archive, which is only ever slimmed to a copy.
bool slim_is_wheel(const char *path);
