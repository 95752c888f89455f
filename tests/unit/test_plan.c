// A seeded property test. Its rules are written out here, apart from the code that it tests.
#include "unit.h"

#include "core/consumer/variables.h"
#include "core/plan/plan.h"

static bool is_tegra(int number) {
    return text_is_among(text_format("%d", number), "32 53 62 72 87 88 101 110");
}

static bool runs_on(Target target, Capability cc) {
    int code = capability_number(target.cc);
    int gpu = capability_number(cc);
    if (code == gpu || (code + gpu == 211 && code * gpu == 101 * 110))
        return true;
    if (code > gpu || target.variant == VARIANT_SPECIFIC)
        return false;
    if (target.kind == CODE_PTX && target.variant == VARIANT_PLAIN)
        return true;
    return code / 10 == gpu / 10 && !is_tegra(code) && !is_tegra(gpu);
}

static size_t pick(unsigned *seed, size_t count) {
    return (size_t)rand_r(seed) % count;
}

static Request random_request(unsigned *seed) {
    Architectures architectures = architectures_all();
    Releases releases = releases_all();
    Features features = features_all();
    Request request = {.toolkit =
                           toolkit_from_table(releases.items[pick(seed, releases.count)].version)};
    for (size_t count = 1 + pick(seed, 4); count > 0; count--) {
        Group group = {.name = "group",
                       .cc = architectures.items[pick(seed, architectures.count)].cc};
        if (pick(seed, 3) == 0)
            group.driver = releases.items[pick(seed, releases.count)].driver;
        VEC_PUSH(request.fleet, group);
    }
    request.policy.minimal = pick(seed, 2);
    request.policy.ptx = (PtxMode)pick(seed, 3);
    Target chosen =
        (Target){CODE_PTX, architectures.items[pick(seed, architectures.count)].cc, VARIANT_PLAIN};
    if (request.policy.ptx == PTX_CHOSEN)
        targets_add(&request.policy.ptx_targets, chosen);
    if ((request.policy.variant_chosen = pick(seed, 2)))
        request.policy.variant = (Variant)pick(seed, 3);
    if (pick(seed, 3) == 0)
        VEC_PUSH(request.policy.required, features.items[pick(seed, features.count)]);
    if (pick(seed, 3) == 0)
        request.consumer =
            consumer_at_release(&CONSUMER_TORCH_EXTENSION, (Version){2, (int)pick(seed, 15)});
    return request;
}

static size_t count_fitting(Targets targets, CodeKind kind, Capability gpu) {
    size_t count = 0;
    FOR_EACH (target, targets)
        count += target->kind == kind && runs_on(*target, gpu);
    return count;
}

static void assert_group_served(const Request *request, Targets targets, const Group *group) {
    Version toolkit = request->toolkit.version;
    Version level = release_level_of(group->driver);
    bool driver_counts = group->driver.count && !architecture_of(group->cc)->tegra;
    if (driver_counts)
        assert_true(level.major >= toolkit.major);
    if (count_fitting(targets, CODE_CUBIN, group->cc))
        return;
    assert_true(count_fitting(targets, CODE_PTX, group->cc));
    if (driver_counts)
        assert_true(version_compare(release_ptx_of(level), release_ptx_of(toolkit)) >= 0);
}

static void assert_buildable(const Request *request, Targets targets) {
    FOR_EACH (target, targets) {
        assert_true(toolkit_builds(&request->toolkit, *target));
        assert_true(consumer_accepts(&request->consumer, *target));
        assert_null(features_lacking(request->policy.required, *target, request->toolkit.version));
        if (request->consumer.ptx == PTX_RULE_WITH_CUBIN)
            assert_true(targets_contain(targets, target_as(*target, CODE_CUBIN)));
        if (!request->policy.required.count && request->policy.variant == VARIANT_PLAIN)
            assert_int_equal(target->variant, VARIANT_PLAIN);
        if (target->kind == CODE_CUBIN && target->variant == VARIANT_FAMILY)
            assert_false(targets_contain(targets, (Target){CODE_CUBIN, target->cc, VARIANT_PLAIN}));
    }
}

// No cubin can go without some group losing its only one.
static void assert_minimal(const Request *request, Targets targets) {
    FOR_EACH (target, targets) {
        bool needed =
            target->kind == CODE_PTX || targets_contain(targets, target_as(*target, CODE_PTX));
        FOR_EACH (group, request->fleet)
            needed |=
                runs_on(*target, group->cc) && count_fitting(targets, CODE_CUBIN, group->cc) == 1;
        assert_true(needed);
    }
}

TEST(no_accepted_plan_leaves_a_group_unserved) {
    unsigned seed = 2026;
    size_t accepted = 0;
    size_t refused = 0;
    for (int round = 0; round < 6000; round++) {
        Request request = random_request(&seed);
        Diagnostics diags = {0};
        Plan plan = plan_make(&request, &diags);
        assert_int_equal(plan.outcomes.count, request.fleet.count);
        if (diag_status(&diags) != STATUS_OK) {
            refused++;
            continue;
        }
        accepted++;
        FOR_EACH (group, request.fleet)
            assert_group_served(&request, plan.targets, group);
        assert_buildable(&request, plan.targets);
        if (request.policy.minimal && request.policy.variant != VARIANT_SPECIFIC)
            assert_minimal(&request, plan.targets);
    }
    assert_true(accepted > 1000 && refused > 1000);
}

// What counts is what the project builds once it has read the list that was written for it.
TEST(no_accepted_list_of_a_project_leaves_a_group_unserved) {
    unsigned seed = 2027;
    size_t accepted = 0;
    ListVariables variables = list_variables_for("for");
    for (int round = 0; round < 1200; round++) {
        Request request = random_request(&seed);
        request.consumer = *variables.items[pick(&seed, variables.count)].consumer;
        Diagnostics diags = {0};
        Plan plan = plan_make(&request, &diags);
        if (diag_status(&diags) != STATUS_OK)
            continue;
        accepted++;
        const char *text = consumer_write(&request.consumer, plan.listed);
        ArchList built = consumer_read(&request.consumer, text, &request.toolkit);
        assert_case(text, strings_join(built.faults, "; "), "");
        FOR_EACH (target, built.targets)
            assert_true(toolkit_builds(&request.toolkit, *target));
        FOR_EACH (group, request.fleet)
            assert_group_served(&request, built.targets, group);
    }
    assert_true(accepted > 150);
}

RUN(cmocka_unit_test(no_accepted_plan_leaves_a_group_unserved),
    cmocka_unit_test(no_accepted_list_of_a_project_leaves_a_group_unserved))
