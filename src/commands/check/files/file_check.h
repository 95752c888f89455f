// Will the code in a file run on the fleet?
#pragma once

#include "base/map.h"
#include "core/model/feature.h"
#include "core/plan/outcome.h"
#include "read/binary/code_file.h"

// Counts the containers of a file that load on one group, and those that do not.

// What a container is to the program that holds it.
typedef enum {
    DUTY_ORDINARY,    // it must load
    DUTY_LINKED,      // it must load, or else the driver links its pieces again
    DUTY_RELOCATABLE, // one of those pieces
    DUTY_OPTIONAL,    // `a` or `f` code alone, or code outside the usual sections
} Duty;

typedef struct {
    const Shape *shape;
    Duty duty;
    int majors; // the generations that it was built with cubins for
} Part;

// A file's shapes, each with its duty.
typedef struct {
    const CodeFile *file;
    VEC(Part) parts;
    int most_majors;
} Anatomy;

typedef struct {
    size_t running;
    Judgement best;
    Judgement worst_running;
    size_t failing;
    Judgement failure; // the one that a program meets first
    const Shape *failing_shape;
    Targets linked_without_it; // the loaded results of the device link, where they lack that shape
} Tally;

// The source files, as far as the binary tells them, of the containers that the group cannot load:
// of all of them, and of those that it must load.
Strings sources_not_loaded(const CodeFile *file, const Group *group);
Strings sources_required_in_vain(const CodeFile *file, const Group *group);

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

// Judges each distinct mix of code once. A build folder has thousands of objects and few mixes.

// A zeroed one is empty.
typedef struct {
    Map checks;
} VerdictCache;

// As file_check() and file_check_require(), but the outcomes are shared, and must not be changed.
// `required` is either empty or the same at every call.
FileCheck verdict_cache_check(VerdictCache *cache, const CodeFile *file, Fleet fleet,
                              Features required);
