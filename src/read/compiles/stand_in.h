// The record that a stand-in nvcc of `exec --force` keeps in its folder: which nvcc it stands in
// for, and what it does to each call. commands/exec/force makes the folder.
#pragma once

#include "read/compiles/rewrite.h"

#define STAND_IN_OUTDATED                                                                          \
    "its nvcc is a stand-in of gpuarch 0.1, which is no longer read: configure a new build "       \
    "folder under `gpuarch exec --force`"

typedef struct {
    const char *folder;
    const char *nvcc; // the real one
    const char *root; // the real toolkit's folder
    ForcePlan plan;
} StandIn;

// The contents of the file that stand_in_plan_file() names. They do not depend on the folder.
Buffer stand_in_record(const StandIn *stand_in);
// False unless the folder holds a whole record.
bool stand_in_load(const char *folder, StandIn *stand_in);
// Loads the stand-in that this nvcc is, if it is one.
bool stand_in_load_for_nvcc(const char *nvcc, StandIn *stand_in);
// Whether this nvcc is a stand-in whose record cannot be loaded.
bool stand_in_is_outdated(const char *nvcc);
// The nvcc in a toolkit's folder, be that a stand-in's folder or a real one.
const char *toolkit_nvcc_in(const char *folder);
