// What a GPU is.
#pragma once

#include "base/vec.h"
#include "core/model/version.h"

// A zeroed one is unknown.
typedef struct {
    int major;
    int minor;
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
    Version first;          // The first toolkit that builds it.
    Version last;           // The last one, once it has been dropped.
    Version first_specific; // The first that builds its `a` target.
    Version first_family;   // The first that builds its `f` target.
    bool isolated;          // It shares cubins with no other capability.
    bool tegra;
    Capability same_as; // The other number of the same chip.
    int last_driver;    // The last driver branch that runs it, or 0.
    const char *hosts;  // The one processor whose hosts have it, "none", or else empty.
} Architecture;

typedef VEC(Architecture) Architectures;

Architectures architectures_all(void);
// A capability that the table has never heard of gets an empty row.
const Architecture *architecture_of(Capability cc);
// Whether the table has a toolkit that builds it, which tells 8.6 from any other number.
bool capability_is_known(Capability cc);
