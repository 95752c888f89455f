#include "model/capability.h"

#include "base/embedded.h"

// Above this, a bare number such as 980 is a model.
enum { HIGHEST_BARE_NUMBER = 199 };

// The last two are how some sites write a capability among Slurm's features.
static const char *without_prefix(const char *text) {
    static const char *const prefixes[] = {"sm", "compute", "gpu_cc", "nvcc"};
    for (size_t i = 0; i < COUNT_OF(prefixes); i++) {
        const char *rest = text_after(text, prefixes[i]);
        if (rest)
            return rest + is_one_of(*rest, "_-:");
    }
    return text;
}

bool capability_parse(const char *text, Capability *cc) {
    text = text_lower(text);
    const char *digits = without_prefix(text);
    bool prefixed = digits != text;
    Capability read = {0};
    int number;
    if (strchr(digits, '.')) {
        if (!text_scan_number(&digits, &read.major) || *digits != '.' || strlen(digits) != 2 ||
            !text_to_number(digits + 1, &read.minor))
            return false;
    } else if (text_to_number(digits, &number) && *digits != '0' &&
               (prefixed || number <= HIGHEST_BARE_NUMBER)) {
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
    return cc.major >= 1 && cc.major <= 49 && cc.minor >= 0 && cc.minor <= 9;
}

Capability capability_from_number(int number) {
    return (Capability){number / 10, number % 10};
}

int capability_number(Capability cc) {
    return cc.major * 10 + cc.minor;
}

int capability_compare(Capability a, Capability b) {
    return capability_number(a) - capability_number(b);
}

bool capability_same_chip(Capability a, Capability b) {
    return capability_compare(a, b) == 0 ||
           (capability_valid(b) && capability_compare(architecture_of(a)->same_as, b) == 0);
}

const char *capability_text(Capability cc) {
    return text_format("%d.%d", cc.major, cc.minor);
}

Architectures architectures_all(void) {
    static Architectures all;
    if (all.count)
        return all;
    Rows rows = embedded_table("data/architectures.tsv", 9);
    FOR_EACH (row, rows) {
        const char **cell = row->items;
        Architecture architecture = {
            .cc = capability_of(cell[0]),
            .generation = cell[1],
            .first = version_of(cell[2]),
            .last = version_of(cell[3]),
            .first_specific = version_of(cell[4]),
            .first_family = version_of(cell[5]),
            .isolated = text_is_among(cell[6], "tegra isolated"),
            .tegra = text_equal(cell[6], "tegra"),
            .same_as = capability_of(cell[7]),
        };
        text_to_number(cell[8], &architecture.last_driver);
        VEC_PUSH(all, architecture);
    }
    return all;
}

const Architecture *architecture_of(Capability cc) {
    static const Architecture unknown = {.generation = ""};
    Architectures all = architectures_all();
    FOR_EACH (architecture, all)
        if (capability_compare(architecture->cc, cc) == 0)
            return architecture;
    return &unknown;
}
