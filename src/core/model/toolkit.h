// What can be compiled, and what is known about each CUDA release.
#pragma once

#include <stdbool.h>

#include "core/model/target.h"
#include "core/model/version.h"

typedef struct {
    Version version;  // unknown for toolkit_any()
    Targets targets;  // as cubins; PTX can be built for each too
    const char *nvcc; // NULL when planning from the table
    const char *root; // the folder that holds the real bin/nvcc

    // The CUDA compiler, where that is clang and not nvcc; optional.
    const char *clang;
    Version clang_version;
    Targets unknown_to_clang; // those of the toolkit that are left out of `targets`
    bool clang_adds_ptx;      // to each cubin, without being asked
} Toolkit;

// A row of data/toolkits.tsv.
typedef struct {
    Version version;
    Driver driver;        // the first at this level
    Driver oldest_driver; // the first that starts this release's runtime
    // The same two for Windows, where they are known.
    Driver windows_driver;
    Driver oldest_windows_driver;
    Version ptx;
    // The newest host compilers that it accepts; 0 for a level that no toolkit has.
    int gcc;
    int clang;
} Release;

typedef VEC(Release) Releases;

Releases releases_all(void);
const Release *release_find(Version version);
// The CUDA level of a driver. Past the table's end, it is the newest level known.
Version release_level_of(Driver driver);
// Whether the driver starts programs that were linked with this release's runtime.
bool release_starts_on(const Release *release, Driver driver);
// Both go on past the table's end: CUDA X.Y has written PTX (X - 4).Y since 11.0.
Version release_ptx_of(Version toolkit);
Version release_first_with_ptx(Version ptx);
// "driver 580.65.06 or newer", or the level where no driver is known for it.
const char *release_driver_of_level(Version level);
const char *release_driver_to_read(Version ptx);
const char *release_driver_to_start(Version toolkit);
// The same for a machine with this driver, whose number may show that it runs Windows.
const char *release_driver_in_place_of(Driver refused, Version toolkit);

Toolkit toolkit_from_table(Version version);
// Builds every target that any release builds: for work that has no toolkit at hand.
Toolkit toolkit_any(void);
bool toolkit_builds(const Toolkit *toolkit, Target target);
const char *toolkit_name(const Toolkit *toolkit); // "CUDA 13.0", or "clang 19 with CUDA 13.0"
// "clang 14 has no target sm_90", where the toolkit alone would build it; otherwise NULL.
const char *toolkit_limit_of_clang(const Toolkit *toolkit, Target target);

// What only newer drivers can do, from data/driver-features.tsv.

typedef enum {
    DRIVER_READS_ZSTD,
    DRIVER_READS_CONCATENATED,
    DRIVER_READS_TILE_IR,
    DRIVER_GIVES_ORIN_DESKTOP_CUBINS,
    DRIVER_FEATURE_COUNT
} DriverFeature;

// The first CUDA level that has it.
Version driver_feature_level(DriverFeature feature);

// Tells a CUDA compiler by the name of its file.

// True for clang, clang++-17, x86_64-linux-gnu-clang++ and clang.exe, but not for clang-tidy.
bool compiler_name_is_clang(const char *name);
