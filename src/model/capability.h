// What a GPU is.
#pragma once

#include "base/vec.h"
#include "model/version.h"

// A zeroed one is unknown.
typedef struct {
    int major, minor;
} Capability;

// Takes 9.0, 90, sm_90 and compute_90.
bool capability_parse(const char *text, Capability *cc);
// For the built-in tables: unknown where the text is not a capability.
Capability capability_of(const char *text);
bool capability_valid(Capability cc);
Capability capability_from_number(int number); // from 90
int capability_number(Capability cc);
int capability_compare(Capability a, Capability b);
// Also true for the two numbers of Thor.
bool capability_same_chip(Capability a, Capability b);
const char *capability_text(Capability cc);

// A row of data/architectures.tsv.
typedef struct {
    Capability cc;
    const char *generation;
    Version first, last, first_specific, first_family; // toolkits
    bool isolated;                                     // shares cubins with no other capability
    bool tegra;
    Capability same_as;
    int last_driver; // branch, or 0
} Architecture;

typedef VEC(Architecture) Architectures;

Architectures architectures_all(void);
// A capability that the table has never heard of gets an empty row.
const Architecture *architecture_of(Capability cc);
