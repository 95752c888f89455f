// Drops the GPU code that the fleet cannot use from the files that `check` has judged.
#pragma once

#include "commands/check/files/inspection.h"
#include "commands/slim/task.h"
#include "core/report/page.h"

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

// Slims the named files and wheels to copies, and leaves the originals as they are. `outputs` has
// the path of the copy for each of the named paths. A dry run needs none.
SlimResults slim_to_copies(const Slimming *slimming, Strings outputs);

// Replacing files with their slimmed selves.

// A file on a disk that is to be slimmed.
typedef struct {
    Strings names; // its hard links within the named paths, each without symbolic links
    SlimResult *result;
} SlimOrder;

typedef VEC(SlimOrder) SlimOrders;

// Removes what killed runs left in these paths. Call it before they are scanned.
void in_place_remove_leftovers(Strings paths);
// Finds the files of the results that may be replaced.
SlimOrders in_place_orders(const Slimming *slimming, SlimResults results);
// The first file from which this GPU loads code that would be dropped, or NULL.
const char *in_place_first_loss(SlimOrders orders, const Needs *needs, const Group *gpu);
// Fills in the results of the orders.
void in_place_run(const Slimming *slimming, SlimOrders orders);
// The same for one file.
void in_place_slim(Strings names, const Needs *needs, SlimResult *result);
// The same for those of large packages, each package in a process of its own. The results that it
// gets no answer for stay as they are.
void slim_jobs_run(SlimOrders orders, const Needs *needs);

// The report, as text and as JSON.

void slim_report_page(const Slimming *slimming, SlimResults results, const char *fleet_origin,
                      Page *page);
void slim_report_json(const Slimming *slimming, SlimResults results, Buffer *out);
