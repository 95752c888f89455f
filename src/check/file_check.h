// Will the code in a file run on the fleet?
#pragma once

#include "model/code_file.h"
#include "model/feature.h"
#include "plan/outcome.h"

typedef struct {
    const CodeFile *file;
    Outcomes outcomes; // in the fleet's order
    Targets targets;
    size_t containers;
    uint64_t bytes;
    uint64_t unneeded_bytes;
    const char *assumption; // why containers that do not load were not counted; optional
    VEC(const Group *) assumed_for;
} FileCheck;

typedef VEC(FileCheck) FileChecks;

// The result points into the file and the fleet.
FileCheck file_check(const CodeFile *file, Fleet fleet);
// Fails the groups whose code in the file lacks one of these features.
void file_check_require(FileCheck *check, Features required);
// Only the targets and the sizes, without any outcome.
FileCheck file_measure(const CodeFile *file, Fleet fleet);
