// What only newer drivers can do, from data/driver-features.tsv.
#pragma once

#include "model/version.h"

typedef enum {
    DRIVER_READS_ZSTD,
    DRIVER_READS_CONCATENATED,
    DRIVER_READS_TILE_IR,
    DRIVER_GIVES_ORIN_DESKTOP_CUBINS,
    DRIVER_FEATURE_COUNT
} DriverFeature;

// The first CUDA level that has it.
Version driver_feature_level(DriverFeature feature);
