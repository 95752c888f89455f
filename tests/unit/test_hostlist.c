#include "unit.h"

#include "core/model/hostlist.h"

static const char *expanded(const char *list) {
    Strings hosts = {0};
    return hostlist_expand(list, &hosts) ? NULL : strings_join(hosts, " ");
}

TEST(lists_expand) {
    static const char *const cases[][2] = {
        {"a[01-02,07]", "a01 a02 a07"},
        {"n[9-11]", "n9 n10 n11"},
        {"r[1-2]n[08-09]", "r1n08 r1n09 r2n08 r2n09"},
        {"n[1-2]-ib,login", "n1-ib n2-ib login"},
        {"n[099-100]", "n099 n100"},
        {"n[", NULL},
        {"n]", NULL},
        {"n[3-1]", NULL},
        {"n[a]", NULL},
        {"n[1-]", NULL},
        {"", NULL},
        {"n\xcc", NULL},
        {"n\xcc[1-2]", NULL},
        {"n[0-1000000]", NULL},
        {"a[1-1000]b[1-1000]c[1-2]", NULL},
        {"a[1-600000],b[1-600000]", NULL},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_case(cases[i][0], expanded(cases[i][0]), cases[i][1]);
    assert_non_null(expanded(text_format("%0250dx[8-10]", 1)));
    assert_null(expanded(text_format("%0250dx[8-100]", 1)));
}

TEST(membership_respects_padding) {
    assert_true(hostlist_contains("x,gpu[01-12]", "gpu07"));
    assert_false(hostlist_contains("gpu[01-12]", "gpu7"));
    assert_false(hostlist_contains("gpu[01-12]", "gpu070"));
    assert_true(hostlist_contains("r[1-12][1-3]", "r112"));
}

TEST(hosts_fold_into_ranges) {
    Strings hosts = text_words("n10 n9 n11 a02 a01 a07 a01 login n3-ib n4-ib", " ");
    assert_string_equal(strings_join(hostlist_fold(hosts), " "),
                        "a[01-02,07] login n[9-11] n[3-4]-ib");
}

TEST(folding_loses_and_invents_no_host) {
    unsigned seed = 7;
    for (int round = 0; round < 300; round++) {
        Strings hosts = {0}, again = {0};
        for (int i = 0; i < 30; i++) {
            int rack = rand_r(&seed) % 2, width = rand_r(&seed) % 4, number = rand_r(&seed) % 120;
            VEC_PUSH(hosts, text_format("r%dn%0*d", rack, width, number));
        }
        assert_null(hostlist_expand(strings_join(hostlist_fold(hosts), ","), &again));
        strings_sort_unique(&hosts);
        assert_int_equal(again.count, hosts.count);
        strings_sort_unique(&again);
        assert_string_equal(strings_join(again, " "), strings_join(hosts, " "));
    }
}

RUN(cmocka_unit_test(lists_expand), cmocka_unit_test(membership_respects_padding),
    cmocka_unit_test(hosts_fold_into_ranges), cmocka_unit_test(folding_loses_and_invents_no_host))
