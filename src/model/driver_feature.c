#include "model/driver_feature.h"

#include "base/embedded.h"

enum { COLUMN_FEATURE, COLUMN_LEVEL, COLUMN_COUNT };

static const char *const NAMES[DRIVER_FEATURE_COUNT] = {
    [DRIVER_READS_ZSTD] = "zstd",
    [DRIVER_READS_CONCATENATED] = "concatenated",
    [DRIVER_READS_TILE_IR] = "tile-ir",
    [DRIVER_GIVES_ORIN_DESKTOP_CUBINS] = "orin-desktop-cubins",
};

static Version levels[DRIVER_FEATURE_COUNT];

static void load_levels(void) {
    Rows rows = embedded_table("data/driver-features.tsv", COLUMN_COUNT);
    FOR_EACH (row, rows)
        for (size_t i = 0; i < DRIVER_FEATURE_COUNT; i++)
            if (text_equal(row->items[COLUMN_FEATURE], NAMES[i]))
                levels[i] = version_of(row->items[COLUMN_LEVEL]);
}

Version driver_feature_level(DriverFeature feature) {
    if (!version_known(levels[feature]))
        load_levels();
    return levels[feature];
}
