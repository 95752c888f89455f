#include "unit.h"

#include "model/compat.h"

static const char *judged(const char *code, const char *toolkit, const char *gpu) {
    static const char *const obstacles[] = {"", "no code", "PTX too new", "driver too old",
                                            "driver dropped it"};
    Group group = group_from(gpu);
    Judgement judgement = compat_judge(codes_built_by(targets_from_text(code), version_of(toolkit)),
                                       version_of(toolkit), &group);
    return judgement.obstacle ? obstacles[judgement.obstacle]
                              : text_format("%s %s", verdict_name(judgement.verdict),
                                            target_name(judgement.code.target));
}

TEST(code_runs_where_the_rules_say) {
    static const char *const cases[][4] = {
        {"sm_70", "12.4", "7.5", "compatible sm_70"},
        {"sm_80 sm_86", "12.4", "8.9", "compatible sm_86"},
        {"sm_86", "12.4", "8.0", "no code"},
        {"sm_90 sm_100", "12.8", "12.0", "no code"},
        {"sm_80 sm_86", "12.6", "8.7", "no code"},
        {"sm_87 sm_88", "13.0", "8.9", "no code"},
        {"sm_72", "12.4", "7.5", "no code"},
        {"sm_101", "12.9", "10.3", "no code"},
        {"sm_100 sm_100f", "12.9", "10.1", "no code"},
        {"sm_101", "12.9", "11.0", "native sm_101"},
        {"sm_110a", "13.0", "10.1", "native sm_110a"},
        {"sm_80 compute_80", "12.6", "8.7", "jit compute_80"},
        {"sm_86 compute_89", "12.4", "8.9", "compatible sm_86"},
        {"compute_75 compute_86 compute_120", "13.0", "9.0", "jit compute_86"},
        {"sm_90 sm_90a", "13.0", "9.0", "native sm_90a"},
        {"sm_90 compute_90a", "13.0", "9.0", "native sm_90"},
        {"sm_90a compute_90a", "13.0", "10.0", "no code"},
        {"sm_100f", "13.0", "10.3", "compatible sm_100f"},
        {"compute_100f", "13.0", "12.0", "no code"},
        {"sm_120a", "13.0", "12.1", "no code"},
        {"sm_130", "14.0", "13.2", "compatible sm_130"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_case(text_format("%s on %s", cases[i][0], cases[i][2]),
                    judged(cases[i][0], cases[i][1], cases[i][2]), cases[i][3]);
}

TEST(drivers_limit_the_runtime_and_the_ptx) {
    static const char *const cases[][4] = {
        {"sm_90", "13.0", "9.0@575.57.08", "driver too old"},
        {"sm_90", "13.2", "9.0@580.65.06", "native sm_90"},
        {"compute_80", "13.2", "9.0@580.178.04", "PTX too new"},
        {"compute_80", "13.0", "9.0@580", "jit compute_80"},
        {"compute_80", "12.6", "9.0@555.42.02", "jit compute_80"},
        {"compute_80", "12.8", "9.0@565.57.01", "PTX too new"},
        {"sm_80", "11.8", "8.0@450.80.02", "native sm_80"},
        {"sm_80", "11.8", "8.0@450.51.06", "driver too old"},
        {"sm_70", "10.2", "7.0@418.39", "driver too old"},
        {"sm_70", "12.4", "7.0@590.44.01", "driver dropped it"},
        {"sm_61", "12.4", "6.1@581.57", "native sm_61"},
        {"sm_87", "12.6", "8.7@35", "native sm_87"},
        {"compute_80", "12.6", "8.7@540.4.0", "jit compute_80"},
        {"compute_90", "14.0", "9.0@700.1", "jit compute_90"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_case(text_format("CUDA %s on %s", cases[i][1], cases[i][2]),
                    judged(cases[i][0], cases[i][1], cases[i][2]), cases[i][3]);
}

TEST(a_compatibility_package_raises_the_level) {
    Group group = group_from("9.0@535.104.05");
    Version toolkit = group.cuda = version_of("13.0");
    assert_int_equal(
        compat_judge(codes_built_by(targets_from_text("compute_90"), toolkit), toolkit, &group)
            .verdict,
        VERDICT_JIT);
}

TEST(a_driver_past_the_table_is_an_assumption) {
    Group group = group_from("9.0@700.1");
    assert_true(compat_driver_assumed(&group, version_of("14.0")));
    assert_false(compat_driver_assumed(&group, version_of("13.0")));
}

RUN(cmocka_unit_test(code_runs_where_the_rules_say),
    cmocka_unit_test(drivers_limit_the_runtime_and_the_ptx),
    cmocka_unit_test(a_compatibility_package_raises_the_level),
    cmocka_unit_test(a_driver_past_the_table_is_an_assumption))
