#include "unit.h"

#include "core/model/compat.h"

static Judgement judge(const char *code, const char *toolkit, const char *gpu) {
    Group group = group_from(gpu);
    // A driver that does not parse would count as unknown, and let every case pass.
    assert_int_equal(group.driver.count > 0, strchr(gpu, '@') != NULL);
    return compat_judge_targets(targets_from_text(code), version_of(toolkit), &group);
}

static const char *judged(const char *code, const char *toolkit, const char *gpu) {
    static const char *const obstacles[] = {
        [OBSTACLE_NO_CODE] = "no code",
        [OBSTACLE_FORM_TOO_NEW] = "form too new",
        [OBSTACLE_PTX_TOO_NEW] = "PTX too new",
        [OBSTACLE_DRIVER_TOO_OLD] = "driver too old",
        [OBSTACLE_DRIVER_DROPPED_GPU] = "driver dropped it",
    };
    Judgement judgement = judge(code, toolkit, gpu);
    if (judgement.obstacle != OBSTACLE_NONE)
        return obstacles[judgement.obstacle];
    return text_format("%s %s", verdict_name(judgement.verdict),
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
        {"sm_86", "12.6", "8.6@470.82", "driver too old"},
        {"compute_80", "11.8", "8.0@520.06", "jit compute_80"}, // Windows
        {"compute_80", "11.8", "8.0@517.48", "PTX too new"},
        {"sm_80", "11.8", "8.0@452.39", "native sm_80"},
        {"sm_80", "11.8", "8.0@451.48", "driver too old"},
        {"sm_87", "12.6", "8.7@470.82", "native sm_87"}, // a Jetson's number says nothing
        {"compute_80", "12.6", "8.7@540.4.0", "jit compute_80"},
        {"compute_90", "14.0", "9.0@700.1", "jit compute_90"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_case(text_format("CUDA %s on %s", cases[i][1], cases[i][2]),
                    judged(cases[i][0], cases[i][1], cases[i][2]), cases[i][3]);
}

TEST(a_compatibility_package_raises_the_level) {
    Group group = group_from("9.0@535.104.05");
    Version toolkit = version_of("13.0");
    group.cuda = toolkit;
    assert_int_equal(compat_judge_targets(targets_from_text("compute_90"), toolkit, &group).verdict,
                     VERDICT_JIT);
}

TEST(a_driver_past_the_table_is_an_assumption) {
    Group group = group_from("9.0@700.1");
    assert_true(compat_driver_assumed(&group, version_of("14.0")));
    assert_false(compat_driver_assumed(&group, version_of("13.0")));
}

TEST(a_failure_comes_with_its_reason) {
    static const struct {
        const char *code;
        const char *gpu;
        const char *nearest;
        Misfit misfit;
    } cases[] = {
        {"sm_90", "8.0", "sm_90", MISFIT_FOR_NEWER_GPUS},
        {"sm_75 sm_80 sm_100", "9.0", "sm_80", MISFIT_OTHER_MAJOR},
        {"sm_80 sm_90a", "10.0", "sm_90a", MISFIT_OTHER_CHIP},
        {"compute_100f", "12.0", "compute_100f", MISFIT_OTHER_FAMILY},
        {"sm_72", "7.5", "sm_72", MISFIT_TEGRA},
        {"sm_87", "8.9", "sm_87", MISFIT_TEGRA},
        {"sm_88", "8.9", "sm_88", MISFIT_ISOLATED},
        {"sm_80", "8.7", "sm_80", MISFIT_ORIN},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Judgement judgement = judge(cases[i].code, "12.9", cases[i].gpu);
        assert_case(cases[i].code, target_name(judgement.nearest), cases[i].nearest);
        assert_int_equal(judgement.misfit, cases[i].misfit);
    }
    assert_int_equal(judge("", "12.9", "9.0").misfit, MISFIT_NONE);
}

TEST(the_judge_names_the_entry_that_the_driver_takes) {
    assert_int_equal(judge("sm_75 sm_80 sm_86 compute_86 sm_90", "12.9", "8.9").chosen, 2);
}

TEST(a_toolkits_ptx_is_judged_by_its_dialect_and_not_its_release) {
    Group group = group_from("9.0@555.42.02");
    assert_int_equal(compat_ptx_obstacle(version_of("12.6"), &group), OBSTACLE_NONE);
    assert_int_equal(compat_ptx_obstacle(version_of("12.8"), &group), OBSTACLE_PTX_TOO_NEW);
    assert_int_equal(compat_ptx_obstacle(version_of("13.0"), &group), OBSTACLE_DRIVER_TOO_OLD);
}

TEST(only_suffixed_code_is_specialised) {
    assert_true(targets_are_specialised(targets_from_text("sm_90a sm_100f")));
    assert_true(targets_are_specialised(targets_from_text("sm_90a compute_90a compute_90")));
    assert_false(targets_are_specialised(targets_from_text("sm_90a compute_90")));
    assert_false(targets_are_specialised(targets_from_text("sm_90a sm_90")));
    assert_false(targets_are_specialised((Targets){0}));
}

// The places of the codes that the driver may take, such as "02".
static const char *may_choose(Codes codes, Group group) {
    Buffer places = {0};
    for (size_t i = 0; i < codes.count; i++)
        if (compat_may_choose(codes, i, &group))
            buffer_printf(&places, "%zu", i);
    return buffer_text(&places);
}

static Codes codes_from(const char *targets) {
    return codes_built_by(targets_from_text(targets), version_of("13.0"));
}

TEST(an_unknown_driver_may_take_any_entry_that_some_driver_would) {
    Codes codes = codes_from("compute_75 compute_80 sm_90");
    assert_string_equal(may_choose(codes, group_from("9.0")), "2");
    codes.items[2].form = FORM_CONCATENATED;
    assert_string_equal(may_choose(codes, group_from("9.0")), "12");
    assert_string_equal(may_choose(codes, group_from("9.0@580")), "1");
    assert_string_equal(may_choose(codes, group_from("9.0@615")), "2");
}

TEST(the_driver_may_take_either_of_two_equal_entries) {
    Codes codes = codes_from("sm_80 sm_90");
    VEC_PUSH(codes, codes.items[1]);
    assert_string_equal(may_choose(codes, group_from("9.0@580")), "12");
}

TEST(an_orin_takes_desktop_cubins_only_on_a_stack_known_to_be_new) {
    Codes codes = codes_from("sm_80 compute_80");
    Group orin = group_from("8.7");
    assert_int_equal(compat_judge(codes, (Version){0}, &orin).verdict, VERDICT_JIT);
    orin.cuda = version_of("13.1");
    assert_int_equal(compat_judge(codes, (Version){0}, &orin).verdict, VERDICT_JIT);
    assert_string_equal(may_choose(codes, orin), "1");

    orin.cuda = version_of("13.2");
    Judgement judgement = compat_judge(codes, (Version){0}, &orin);
    assert_int_equal(judgement.verdict, VERDICT_COMPATIBLE);
    assert_true(judgement.assumes_orin_takes_it);
    assert_string_equal(may_choose(codes, orin), "01");
}

RUN(cmocka_unit_test(an_unknown_driver_may_take_any_entry_that_some_driver_would),
    cmocka_unit_test(the_driver_may_take_either_of_two_equal_entries),
    cmocka_unit_test(an_orin_takes_desktop_cubins_only_on_a_stack_known_to_be_new),
    cmocka_unit_test(a_failure_comes_with_its_reason),
    cmocka_unit_test(the_judge_names_the_entry_that_the_driver_takes),
    cmocka_unit_test(a_toolkits_ptx_is_judged_by_its_dialect_and_not_its_release),
    cmocka_unit_test(only_suffixed_code_is_specialised),
    cmocka_unit_test(code_runs_where_the_rules_say),
    cmocka_unit_test(drivers_limit_the_runtime_and_the_ptx),
    cmocka_unit_test(a_compatibility_package_raises_the_level),
    cmocka_unit_test(a_driver_past_the_table_is_an_assumption))
