// Replaces the files in the named paths with their slimmed selves.
#pragma once

#include "commands/slim/slim.h"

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
