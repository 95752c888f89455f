#include "unit.h"

#include "commands/check/files/image_requirement.h"

#define NVIDIA_12_8                                                                                \
    "cuda>=12.8 brand=tesla,driver>=535,driver<536 brand=nvidia,driver>=535,driver<536 "           \
    "brand=tesla,driver>=550,driver<551 brand=nvidia,driver>=550,driver<551"

typedef struct {
    const char *requirement;
    const char *gpu;
    const char *cc;
    const char *driver;
    const char *cuda;
    Truth truth;
} Case;

static const Case CASES[] = {
    {NVIDIA_12_8, "A100", "8.0", "570.86.15", "", TRUTH_TRUE},
    {NVIDIA_12_8, "A100", "8.0", "535.104.05", "", TRUTH_TRUE},
    {NVIDIA_12_8, "T4", "7.5", "550", "", TRUTH_TRUE},
    {NVIDIA_12_8, "A100", "8.0", "545.23.06", "", TRUTH_FALSE},
    {NVIDIA_12_8, "RTX 4090", "8.9", "550.54.14", "", TRUTH_FALSE},
    {NVIDIA_12_8, "RTX 4090", "8.9", "580", "", TRUTH_TRUE},
    {NVIDIA_12_8, "T400", "7.5", "550", "", TRUTH_UNKNOWN},
    {NVIDIA_12_8, NULL, "8.0", "550", "", TRUTH_UNKNOWN},
    {NVIDIA_12_8, NULL, "8.0", "545", "", TRUTH_FALSE},
    {NVIDIA_12_8, "A100", "8.0", "", "", TRUTH_UNKNOWN},
    {"cuda>=12.8", "A100", "8.0", "535", "12.9", TRUTH_FALSE},
    {"cuda>=12.8", "A100", "8.0", "", "12.9", TRUTH_TRUE},
    {"cuda>=12.10", "A100", "8.0", "575.57.08", "", TRUTH_FALSE},
    {"cuda>=12", "A100", "8.0", "525.60.13", "", TRUTH_TRUE},
    {"cuda>=99.0", "A100", "8.0", "999", "", TRUTH_UNKNOWN},
    {"driver>=535.104", "A100", "8.0", "535", "", TRUTH_UNKNOWN},
    {"driver=535.104.5", "A100", "8.0", "535.104.05", "", TRUTH_TRUE},
    {"driver=535.104.05", "A100", "8.0", "535", "", TRUTH_UNKNOWN},
    {"driver<=535", "A100", "8.0", "535.104.05", "", TRUTH_FALSE},
    {"arch>=8.0,arch!=8.6", "A10", "8.6", "", "", TRUTH_FALSE},
    {"arch>8 arch<7", "A10", "8.6", "", "", TRUTH_TRUE},
    {"BRAND!=GeForce", "H100", "9.0", "", "", TRUTH_TRUE},
};

TEST(conditions_hold_fail_or_are_unknown) {
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        const Case *row = &CASES[i];
        Group group = {
            .gpu = row->gpu, .cc = capability_of(row->cc), .cuda = version_of(row->cuda)};
        driver_parse(row->driver, &group.driver);
        Requirement requirement = requirement_read(row->requirement);
        assert_null(requirement.malformed);
        if (requirement_holds(&requirement, &group) != row->truth)
            fail_msg("case %zu: %s", i, row->requirement);
    }
}

TEST(what_cannot_be_read_is_named) {
    Strings conditions =
        text_words("cuda cuda>= cuda=>12 cuda==12 cuda>=12.x cuda>=1..2 brand>=tesla gpu=1", " ");
    FOR_EACH (condition, conditions) {
        Requirement requirement = requirement_read(text_format("arch>7,%s cuda>1", *condition));
        assert_string_equal(requirement.malformed, *condition);
    }
}

RUN(cmocka_unit_test(conditions_hold_fail_or_are_unknown),
    cmocka_unit_test(what_cannot_be_read_is_named))
