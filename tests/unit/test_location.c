#include "unit.h"

#include "base/location.h"

TEST(an_exclamation_mark_in_a_name_is_no_archive) {
    Location plain = location_on_disk("a.whl!k.so");
    Location wheel = location_on_disk("a.whl");
    Location packed = location_in_archive(wheel, "k.so");
    assert_string_equal(packed.text, plain.text);
    assert_false(location_equal(packed, plain));
    assert_string_equal(location_name(plain), "a.whl!k.so");
    assert_string_equal(location_name(packed), "k.so");
    assert_true(location_lies_in(packed, wheel));
    assert_false(location_lies_in(plain, wheel));
}

TEST(folders_end_at_whole_names) {
    Location file = location_on_disk("env/lib/k.so");
    assert_string_equal(location_below(file, location_on_disk("env")), "lib/k.so");
    assert_string_equal(location_below(file, location_folder(file)), "k.so");
    assert_null(location_below(file, location_on_disk("env/li")));
}

TEST(joining_stays_in_the_archive) {
    Location site = location_in_archive(location_on_disk("i.tar"), "env/site/");
    assert_string_equal(location_join(site, "./../bin/tool").text, "i.tar!env/bin/tool");
    assert_string_equal(location_join(site, "../../../x").text, "i.tar!../x");
}

RUN(cmocka_unit_test(an_exclamation_mark_in_a_name_is_no_archive),
    cmocka_unit_test(folders_end_at_whole_names), cmocka_unit_test(joining_stays_in_the_archive))
