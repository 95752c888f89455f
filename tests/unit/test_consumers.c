// Every consumer reads back what was written for it: the same targets, and those that it adds by
// itself.
#include "unit.h"

#include "core/consumer/consumer.h"
#include "core/consumer/entry_list.h"
#include "core/consumer/projects.h"
#include "core/consumer/typed_list.h"

enum { ROUNDS = 400, MOST_ENTRIES = 6, NEWEST_TORCH_MINOR = 16 };

typedef enum { PICK_CUBIN, PICK_BOTH, PICK_PTX, PICK_COUNT } Pick;

static size_t pick(unsigned *seed, size_t count) {
    return (size_t)rand_r(seed) % count;
}

static Targets random_targets(unsigned *seed, const Consumer *consumer, const Toolkit *toolkit) {
    Targets targets = {0};
    for (size_t count = 1 + pick(seed, MOST_ENTRIES); count > 0; count--) {
        Target target = toolkit->targets.items[pick(seed, toolkit->targets.count)];
        Pick kinds = (Pick)pick(seed, PICK_COUNT);
        if (!consumer_accepts(consumer, target))
            continue;
        if (consumer_decides_ptx(consumer))
            kinds = PICK_CUBIN;
        if (consumer->takes_one)
            targets = (Targets){0};
        if (kinds != PICK_PTX || consumer->ptx != PTX_RULE_FREE)
            targets_add(&targets, target);
        if (kinds != PICK_CUBIN)
            targets_add(&targets, target_as(target, CODE_PTX));
    }
    return targets;
}

static void assert_round_trips(const Consumer *kind, unsigned *seed) {
    Toolkit toolkit = toolkit_any();
    size_t written = 0;
    for (int round = 0; round < ROUNDS; round++) {
        Version release = {2, (int)pick(seed, NEWEST_TORCH_MINOR + 1)};
        Consumer consumer = consumer_at_release(kind, release);
        Targets targets = random_targets(seed, &consumer, &toolkit);
        if (!targets.count)
            continue;
        const char *text = consumer_write(&consumer, targets);
        ArchList list = consumer_read(&consumer, text, &toolkit);
        assert_case(text, strings_join(list.faults, "; "), "");
        assert_case(text, targets_text(list.targets),
                    targets_text(consumer_builds(&consumer, &toolkit, targets)));
        written++;
    }
    assert_true(written > ROUNDS / 4);
}

TEST(reading_what_was_written_gives_the_same_targets) {
    unsigned seed = 2026;
    Consumers consumers = consumers_all();
    FOR_EACH (consumer, consumers)
        assert_round_trips(*consumer, &seed);
}

static const char *read_as(const Consumer *kind, const char *release, const char *text) {
    Consumer consumer = consumer_at_release(kind, version_of(release));
    Toolkit toolkit = toolkit_from_table((Version){12, 9});
    ArchList list = consumer_read(&consumer, text, &toolkit);
    if (list.faults.count)
        return "refused";
    return targets_text(list.targets);
}

TEST(the_two_parsers_of_pytorch_disagree) {
    static const struct {
        const char *release;
        const char *text;
        const char *by_extension;
        const char *by_cmake;
    } cases[] = {
        {"2.9", "Hopper", "sm_90 compute_90", "sm_90"},
        {"2.9", "Hopper+PTX", "refused", "sm_90 compute_90"},
        {"2.9", "10.0f", "refused", "sm_100f"},
        {"2.8", "10.0f", "refused", "refused"},
        {"2.3", "9.0a", "sm_90a", "refused"},
        {"2.6", "12.1", "refused", "sm_121"},
        {"2.9", "8.0  9.0;", "refused", "sm_80 sm_90"},
        {"2.9", "8.6(8.0)", "refused", "sm_86"},
        {"2.9", "All", "refused", "sm_35 sm_50 sm_52 sm_80 sm_86 sm_89 sm_90 sm_100 sm_120"},
        {"2.9", "All;9.0", "refused", "refused"},
        {"2.9", "8.0,9.0", "refused", "refused"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *text = cases[i].text;
        assert_case(text, read_as(&CONSUMER_TORCH_EXTENSION, cases[i].release, text),
                    cases[i].by_extension);
        assert_case(text, read_as(&CONSUMER_TORCH_CMAKE, cases[i].release, text),
                    cases[i].by_cmake);
    }
}

TEST(every_variable_reads_back_its_own_assignment) {
    ListVariables variables = list_variables_all();
    FOR_EACH (variable, variables) {
        assert_non_null(variable->consumer);
        const char *list = consumer_write(variable->consumer, targets_from_text("sm_80"));
        Assignment assignment = assignment_make(variable, list);
        const char *text = assignment_text(&assignment);
        assert_case(text, strings_join(pasted_values(variable, text), "|"), list);
    }
}

TEST(every_project_with_a_spelling_has_a_variable) {
    Projects projects = projects_all();
    FOR_EACH (project, projects) {
        bool has_spelling = *project->consumer.notation->patterns != '\0';
        assert_int_equal(project_variable(project) != NULL, has_spelling);
    }
}

RUN(cmocka_unit_test(reading_what_was_written_gives_the_same_targets),
    cmocka_unit_test(the_two_parsers_of_pytorch_disagree),
    cmocka_unit_test(every_variable_reads_back_its_own_assignment),
    cmocka_unit_test(every_project_with_a_spelling_has_a_variable))
