#include "core/model/capability.h"

#include "base/arena.h"
#include "base/embedded.h"

enum {
    LOWEST_BARE_NUMBER = 20,   // Below this, a number such as 10 may as well be a major.
    HIGHEST_BARE_NUMBER = 199, // Above this, a number such as 980 is a model.
    HIGHEST_MAJOR = 49,
    MINORS_IN_A_MAJOR = 10,
};

enum {
    ARCHITECTURE_COLUMN_CAPABILITY,
    ARCHITECTURE_COLUMN_GENERATION,
    ARCHITECTURE_COLUMN_FIRST,
    ARCHITECTURE_COLUMN_LAST,
    ARCHITECTURE_COLUMN_FIRST_SPECIFIC,
    ARCHITECTURE_COLUMN_FIRST_FAMILY,
    ARCHITECTURE_COLUMN_KIND,
    ARCHITECTURE_COLUMN_SAME_AS,
    ARCHITECTURE_COLUMN_LAST_DRIVER,
    ARCHITECTURE_COLUMN_HOSTS,
    ARCHITECTURE_COLUMNS
};

// The last two prefixes are how some sites write a capability among Slurm's features.
static const char *without_capability_prefix(const char *text) {
    static const char *const prefixes[] = {"sm", "compute", "gpu_cc", "nvcc"};
    for (size_t i = 0; i < COUNT_OF(prefixes); i++) {
        const char *rest = text_after(text, prefixes[i]);
        if (!rest)
            continue;
        if (is_one_of(*rest, "_-:"))
            rest++;
        return rest;
    }
    return text;
}

// Reads 9.0, whose minor is one digit. Anything else gives an unknown capability.
static Capability read_dotted(const char *text) {
    int major;
    if (!text_scan_number(&text, &major))
        return (Capability){0};
    if (text[0] != '.' || !is_digit(text[1]) || text[2])
        return (Capability){0};
    return (Capability){major, text[1] - '0'};
}

bool capability_parse(const char *text, Capability *cc) {
    text = text_lower(text);
    const char *digits = without_capability_prefix(text);
    bool has_prefix = digits != text;
    Capability read = {0};
    int number;
    if (strchr(digits, '.')) {
        read = read_dotted(digits);
    } else if (*digits != '0' && text_to_number(digits, &number)) {
        if (has_prefix || (number >= LOWEST_BARE_NUMBER && number <= HIGHEST_BARE_NUMBER))
            read = capability_from_number(number);
    }
    if (!capability_valid(read))
        return false;
    *cc = read;
    return true;
}

Capability capability_of(const char *text) {
    Capability cc = {0};
    capability_parse(text, &cc);
    return cc;
}

bool capability_valid(Capability cc) {
    return cc.major >= 1 && cc.major <= HIGHEST_MAJOR && cc.minor >= 0 &&
           cc.minor < MINORS_IN_A_MAJOR;
}

Capability capability_from_number(int number) {
    return (Capability){number / MINORS_IN_A_MAJOR, number % MINORS_IN_A_MAJOR};
}

int capability_number(Capability cc) {
    return cc.major * MINORS_IN_A_MAJOR + cc.minor;
}

int capability_compare(Capability a, Capability b) {
    return capability_number(a) - capability_number(b);
}

bool capability_same_chip(Capability a, Capability b) {
    if (capability_compare(a, b) == 0)
        return true;
    return capability_valid(b) && capability_compare(architecture_of(a)->same_as, b) == 0;
}

const char *capability_text(Capability cc) {
    return text_format("%d.%d", cc.major, cc.minor);
}

static Architectures architectures;

static void load_architectures(void) {
    Rows rows = embedded_table("data/architectures.tsv", ARCHITECTURE_COLUMNS);
    FOR_EACH (row, rows) {
        const char **cell = row->items;
        Architecture architecture = {
            .cc = capability_of(cell[ARCHITECTURE_COLUMN_CAPABILITY]),
            .generation = cell[ARCHITECTURE_COLUMN_GENERATION],
            .first = version_of(cell[ARCHITECTURE_COLUMN_FIRST]),
            .last = version_of(cell[ARCHITECTURE_COLUMN_LAST]),
            .first_specific = version_of(cell[ARCHITECTURE_COLUMN_FIRST_SPECIFIC]),
            .first_family = version_of(cell[ARCHITECTURE_COLUMN_FIRST_FAMILY]),
            .isolated = text_is_among(cell[ARCHITECTURE_COLUMN_KIND], "tegra isolated"),
            .tegra = text_equal(cell[ARCHITECTURE_COLUMN_KIND], "tegra"),
            .same_as = capability_of(cell[ARCHITECTURE_COLUMN_SAME_AS]),
            .hosts = cell[ARCHITECTURE_COLUMN_HOSTS],
        };
        text_to_number(cell[ARCHITECTURE_COLUMN_LAST_DRIVER], &architecture.last_driver);
        VEC_PUSH(architectures, architecture);
    }
}

Architectures architectures_all(void) {
    static bool is_loaded;
    arena_load_once(&is_loaded, load_architectures);
    return architectures;
}

const Architecture *architecture_of(Capability cc) {
    static const Architecture unknown = {.generation = "", .hosts = ""};
    Architectures all = architectures_all();
    FOR_EACH (architecture, all)
        if (capability_compare(architecture->cc, cc) == 0)
            return architecture;
    return &unknown;
}

bool capability_is_known(Capability cc) {
    return version_known(architecture_of(cc)->first);
}
