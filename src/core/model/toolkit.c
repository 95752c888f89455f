#include "core/model/toolkit.h"

#include "base/arena.h"
#include "base/embedded.h"
#include "base/text.h"

enum { PTX_MAJOR_LAG = 4 };

// The columns of data/toolkits.tsv.
enum {
    RELEASE_COLUMN_RELEASE,
    RELEASE_COLUMN_DRIVER,
    RELEASE_COLUMN_OLDEST_DRIVER,
    RELEASE_COLUMN_PTX,
    RELEASE_COLUMN_GCC,
    RELEASE_COLUMN_CLANG,
    RELEASE_COLUMN_WINDOWS,
    RELEASE_COLUMN_OLDEST_WINDOWS,
    RELEASE_COLUMNS
};

enum { DRIVER_FEATURE_COLUMN_FEATURE, DRIVER_FEATURE_COLUMN_LEVEL, DRIVER_FEATURE_COLUMN_COUNT };

static const Version LEVEL_BEFORE_THE_TABLE = {8, 0};

static Release release_from_row(const char **cells) {
    Release release = {.version = version_of(cells[RELEASE_COLUMN_RELEASE]),
                       .ptx = version_of(cells[RELEASE_COLUMN_PTX])};
    driver_parse(cells[RELEASE_COLUMN_DRIVER], &release.driver);
    if (!driver_parse(cells[RELEASE_COLUMN_OLDEST_DRIVER], &release.oldest_driver))
        release.oldest_driver = release.driver;
    driver_parse(cells[RELEASE_COLUMN_WINDOWS], &release.windows_driver);
    driver_parse(cells[RELEASE_COLUMN_OLDEST_WINDOWS], &release.oldest_windows_driver);
    text_to_number(cells[RELEASE_COLUMN_GCC], &release.gcc);
    text_to_number(cells[RELEASE_COLUMN_CLANG], &release.clang);
    return release;
}

static Releases releases;

static void load_releases(void) {
    Rows rows = embedded_table("data/toolkits.tsv", RELEASE_COLUMNS);
    FOR_EACH (row, rows)
        VEC_PUSH(releases, release_from_row(row->items));
}

Releases releases_all(void) {
    static bool loaded;
    arena_load_once(&loaded, load_releases);
    return releases;
}

const Release *release_find(Version version) {
    Releases all = releases_all();
    FOR_EACH (release, all)
        if (version_compare(release->version, version) == 0)
            return release;
    return NULL;
}

// A driver's number does not say whether it is for Linux or Windows. It reaches a CUDA level if it
// reaches that level's first driver on either system.
static bool reaches_level(Driver driver, const Release *release) {
    if (driver_compare(driver, release->driver) >= 0)
        return true;
    return release->windows_driver.count && driver_compare(driver, release->windows_driver) >= 0;
}

Version release_level_of(Driver driver) {
    Version level = LEVEL_BEFORE_THE_TABLE;
    Releases all = releases_all();
    FOR_EACH (release, all)
        if (reaches_level(driver, release))
            level = release->version;
    return level;
}

bool release_starts_on(const Release *release, Driver driver) {
    if (driver_compare(driver, release->oldest_driver) < 0)
        return false;
    // A number above the oldest Linux branch, and below the oldest Windows driver, can only be that
    // of a Windows driver which is too old.
    if (driver.parts[0] == release->oldest_driver.parts[0])
        return true;
    return driver_compare(driver, release->oldest_windows_driver) >= 0;
}

Version release_ptx_of(Version toolkit) {
    const Release *release = release_find(toolkit);
    if (release)
        return release->ptx;
    if (toolkit.major <= PTX_MAJOR_LAG)
        return (Version){0};
    return (Version){toolkit.major - PTX_MAJOR_LAG, toolkit.minor};
}

Version release_first_with_ptx(Version ptx) {
    Releases all = releases_all();
    FOR_EACH (release, all)
        if (version_compare(release->ptx, ptx) >= 0)
            return release->version;
    return (Version){ptx.major + PTX_MAJOR_LAG, ptx.minor};
}

const char *release_driver_of_level(Version level) {
    const Release *release = release_find(level);
    if (!release)
        return text_format("a driver for CUDA %s", version_text(level));
    return text_format("driver %s or newer", release->driver.text);
}

const char *release_driver_to_read(Version ptx) {
    return release_driver_of_level(release_first_with_ptx(ptx));
}

const char *release_driver_to_start(Version toolkit) {
    const Release *release = release_find(toolkit);
    if (!release)
        release = release_find((Version){toolkit.major, 0});
    if (!release)
        return text_format("a driver for CUDA %d", toolkit.major);
    return text_format("driver %s or newer", release->oldest_driver.text);
}

const char *release_driver_in_place_of(Driver refused, Version toolkit) {
    const Release *release = release_find(toolkit);
    if (release && driver_compare(refused, release->oldest_driver) >= 0 &&
        !release_starts_on(release, refused))
        return text_format("driver %s or newer", release->oldest_windows_driver.text);
    return release_driver_to_start(toolkit);
}

Toolkit toolkit_from_table(Version version) {
    Toolkit toolkit = {.version = version};
    Architectures all = architectures_all();
    FOR_EACH (architecture, all) {
        if (version_known(architecture->last) && version_compare(version, architecture->last) > 0)
            continue;
        const Version first[] = {architecture->first, architecture->first_family,
                                 architecture->first_specific};
        for (Variant variant = VARIANT_PLAIN; variant <= VARIANT_SPECIFIC; variant++)
            if (version_known(first[variant]) && version_reaches(version, first[variant]))
                targets_add(&toolkit.targets, (Target){CODE_CUBIN, architecture->cc, variant});
    }
    return toolkit;
}

Toolkit toolkit_any(void) {
    return toolkit_from_table((Version){0});
}

bool toolkit_builds(const Toolkit *toolkit, Target target) {
    return targets_contain(toolkit->targets, target_as(target, CODE_CUBIN));
}

const char *toolkit_name(const Toolkit *toolkit) {
    if (!version_known(toolkit->version))
        return "every known toolkit";
    if (toolkit->clang)
        return text_format("clang %d with CUDA %s", toolkit->clang_version.major,
                           version_text(toolkit->version));
    return text_format("CUDA %s", version_text(toolkit->version));
}

const char *toolkit_limit_of_clang(const Toolkit *toolkit, Target target) {
    Target cubin = target_as(target, CODE_CUBIN);
    if (!targets_contain(toolkit->unknown_to_clang, cubin))
        return NULL;
    return text_format("clang %d has no target %s", toolkit->clang_version.major,
                       target_name(cubin));
}

static const char *const NAMES[DRIVER_FEATURE_COUNT] = {
    [DRIVER_READS_ZSTD] = "zstd",
    [DRIVER_READS_CONCATENATED] = "concatenated",
    [DRIVER_READS_TILE_IR] = "tile-ir",
    [DRIVER_GIVES_ORIN_DESKTOP_CUBINS] = "orin-desktop-cubins",
};

static Version levels[DRIVER_FEATURE_COUNT];

static void load_levels(void) {
    Rows rows = embedded_table("data/driver-features.tsv", DRIVER_FEATURE_COLUMN_COUNT);
    FOR_EACH (row, rows)
        for (size_t i = 0; i < DRIVER_FEATURE_COUNT; i++)
            if (text_equal(row->items[DRIVER_FEATURE_COLUMN_FEATURE], NAMES[i]))
                levels[i] = version_of(row->items[DRIVER_FEATURE_COLUMN_LEVEL]);
}

Version driver_feature_level(DriverFeature feature) {
    if (!version_known(levels[feature]))
        load_levels();
    return levels[feature];
}

bool compiler_name_is_clang(const char *name) {
    const char *rest = text_past(name, "clang");
    if (!rest)
        return false;
    Strings parts = text_words(text_lower(rest), "+-.");
    FOR_EACH (part, parts)
        if (!text_is_made_of(*part, DIGITS) && !text_is_among(*part, "cl exe"))
            return false;
    return true;
}
