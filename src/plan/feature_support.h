// What it takes for a GPU to have a feature: the cells of `explain --features`.
#pragma once

#include "model/feature.h"
#include "model/toolkit.h"

typedef enum {
    SUPPORT_PLAIN,
    SUPPORT_FAMILY,        // with an `f` target
    SUPPORT_SPECIFIC,      // with an `a` target
    SUPPORT_OTHER_TOOLKIT, // the GPU has it, but this toolkit cannot reach it
    SUPPORT_NONE,
} FeatureSupport;

FeatureSupport feature_support(const Feature *feature, const Toolkit *toolkit, Capability gpu);
const char *feature_support_name(FeatureSupport support);
