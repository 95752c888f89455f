// What `gpuarch slim` took out of a file. The file carries this, so that a GPU which joins the
// fleet later is not taken for served by what happens to be left.
#pragma once

#include "model/target.h"

// One record stands for all containers that kept and lost the same targets.
typedef struct {
    Targets kept;
    Targets dropped;
} SlimRecord;

typedef VEC(SlimRecord) SlimRecords;

// Passes over a record that the list has already.
void slimmed_add(SlimRecords *records, SlimRecord record);
// A copy in the current arena.
SlimRecords slimmed_copy(SlimRecords records);
// Whether this GPU would have loaded code that was dropped, and if so, which.
bool slimmed_lost_code(SlimRecords records, Capability gpu, Target *lost);
// What containers that hold these targets held before, as far as the records tell. The rules that
// go by a container's whole set of targets must see that, or slimming would change their verdict.
Targets slimmed_targets_before(SlimRecords records, Targets held);
// The target that the GPU takes from these, whatever its driver. False when none fits.
bool slimmed_first_choice(Targets targets, Capability gpu, Target *chosen);
