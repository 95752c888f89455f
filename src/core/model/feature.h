// Instructions that code may need and a target may lack.
#pragma once

#include "core/model/target.h"

// A row of data/features.tsv.
typedef struct {
    const char *name;
    Capability from;  // every target from here up has it, ...
    const char *only; // ... or only the `a` and `f` targets of these capabilities
    Version toolkit;  // the first that compiles it
} Feature;

typedef VEC(Feature) Features;

Features features_all(void);
const Feature *feature_find(const char *name);
Strings features_names(Features features);
// The first of these that the target lacks, or NULL.
const Feature *features_lacking(Features features, Target target, Version toolkit);
// Whether any target of any toolkit gives this GPU the feature.
bool feature_in_hardware(const Feature *feature, Capability gpu);
// "8.0 or higher", "the a or f target of 9.0"
const char *feature_needs(const Feature *feature);
// The source of its probe kernel.
const char *feature_probe(const Feature *feature);
