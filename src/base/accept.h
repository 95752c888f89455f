// The `accept:` entries of an inventory, which name the findings that a team knows of and wants.
#pragma once

#include "base/text.h"

// An entry has a package or a file, or both.
typedef struct {
    const char *package; // a pattern for the name, or for the name, a space and the version
    const char *file;    // a pattern for the end of a path, or for a folder on the way to it
    Strings groups;      // names or tags; none stands for every group
    const char *code;    // NULL stands for every code
    const char *reason;
    const char *place;
    bool has_matched;
} Acceptance;

typedef VEC(Acceptance) Acceptances;

// The code that a finding is about. Any of the fields may be NULL.
typedef struct {
    const char *package;
    const char *version;
    const char *file;
} FindingSubject;

typedef struct {
    const char *name;
    Strings tags;
} FindingGroup;

typedef VEC(FindingSubject) FindingSubjects;
typedef VEC(FindingGroup) FindingGroups;

// `group` is NULL for a finding that concerns no group in particular.
bool acceptance_covers(const Acceptance *entry, const char *code, const FindingSubject *subject,
                       const FindingGroup *group);
// An entry that covers just this finding, as one line of YAML.
const char *acceptance_to_paste(const char *code, const FindingSubject *subject,
                                FindingGroups groups);
