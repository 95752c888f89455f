// Replaces a file on a disk with its slimmed self.
#pragma once

#include "commands/slim/task.h"

// `names` are the file's hard links within the named paths, each without symbolic links.
void in_place_slim(Strings names, const Needs *needs, SlimResult *result);
// Gives the same result, but writes nothing.
void in_place_foresee(Strings names, const Needs *needs, SlimResult *result);
