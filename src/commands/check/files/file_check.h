// Will the code in one file run on the fleet?
#pragma once

#include "base/map.h"
#include "core/model/feature.h"
#include "core/plan/outcome.h"
#include "read/binary/code_file.h"
#include "read/packages/library.h"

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

// What is asked of a file.
typedef struct {
    Fleet fleet;
    ContainerNeeds needs;
    Features required; // either empty, or the same at every call with one cache
} FileDemands;

// Judges the file as published code. The result points into the file and the fleet.
FileCheck file_check(const CodeFile *file, Fleet fleet);
// A build folder has thousands of objects and few distinct mixes of code, so each mix is judged
// once. The cache starts zeroed. The outcomes are shared, and must not be changed.
FileCheck file_check_cached(Map *cache, const CodeFile *file, const FileDemands *demands);

// A failure that no one target explains.
Outcome outcome_without_code(const Group *group, const char *why);

// Docker's name for the processor that the file is for, or NULL.
const char *processor_of_file(const CodeFile *file);
// The processor of the group's machines, where the file is for another; otherwise NULL.
const char *processor_missed(const CodeFile *file, const Group *group);
