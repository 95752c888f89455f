#include "unit.h"

#include "base/map.h"
#include "read/binary/fatbin/unpack.h"

TEST(control_characters_become_visible) {
    assert_string_equal(text_printable("a\033[2J\n\xc2\x9b\xff \xc3\xa9"),
                        "a\\x1b[2J\\x0a\\x9b\\xff \xc3\xa9");
    assert_true(text_ends(text_excerpt(text_format("%0199d\xc3\xa9", 1)), "01..."));
}

TEST(characters_that_reorder_a_line_become_visible) {
    const char name[] = {'a', '\xe2', '\x80', '\xae', 'b', '\xe2', '\x81', '\xa6', '\0'};
    assert_string_equal(text_printable(name), "a\\u202eb\\u2066");
    assert_string_equal(text_double_quoted(name), "\"a\\u202eb\\u2066\"");
    assert_string_equal(text_printable("\xd7\x90 \xe2\x80\x93"), "\xd7\x90 \xe2\x80\x93");
}

TEST(quoting_keeps_text_as_text) {
    assert_string_equal(text_shell_quoted("it's $x"), "'it'\\''s $x'");
    assert_string_equal(text_double_quoted("a\"\\\n\xff"), "\"a\\\"\\\\\\u000a\\ufffd\"");
}

TEST(numbers_inside_names_sort_by_value) {
    Strings names = text_words("n10 n2 n1 n2 m3", " ");
    strings_sort_unique(&names);
    assert_string_equal(strings_join(names, " "), "m3 n1 n2 n10");
}

TEST(only_a_near_word_is_suggested) {
    Strings keys = text_words("driver hosts gpu", " ");
    assert_string_equal(text_closest("drivre", keys), "driver");
    assert_string_equal(text_closest("GPU", keys), "gpu");
    assert_null(text_closest("memory", keys));
}

TEST(versions_are_not_floats) {
    assert_true(version_compare(version_of("12.10"), version_of("12.9")) > 0);
    assert_false(version_known(version_of("12")));
    assert_false(version_known(version_of("12.4x")));
    Driver driver;
    assert_true(driver_parse("535.104.05", &driver));
    assert_string_equal(driver.text, "535.104.05");
    assert_false(driver_parse("12.4", &driver));
    assert_false(driver_parse("535.", &driver));
    assert_false(driver_parse("535.1.2.3", &driver));
}

TEST(a_map_keeps_every_key_as_it_grows) {
    Map map = {0};
    for (int i = 0; i < 1000; i++)
        map_set(&map, text_format("key%d", i), text_format("%d", i));
    for (int i = 0; i < 1000; i++)
        assert_string_equal(map_get(&map, text_format("key%d", i)), text_format("%d", i));
    assert_null(map_get(&map, "key1000"));
}

TEST(lz4_copies_overlapping_matches_and_refuses_bad_ones) {
    unsigned char out[10] = {0};
    assert_true(unpack_lz4((const unsigned char[]){0x22, 'a', 'b', 2, 0, 0x10, '!'}, 7, out, 9));
    assert_string_equal((char *)out, "abababab!");
    assert_false(unpack_lz4((const unsigned char[]){0x22, 'a', 'b', 3, 0, 0x10, '!'}, 7, out, 9));
    assert_false(unpack_lz4((const unsigned char[]){0x2f, 'a', 'b', 2, 0, 99}, 6, out, 9));
}

RUN(cmocka_unit_test(control_characters_become_visible),
    cmocka_unit_test(characters_that_reorder_a_line_become_visible),
    cmocka_unit_test(quoting_keeps_text_as_text),
    cmocka_unit_test(numbers_inside_names_sort_by_value),
    cmocka_unit_test(only_a_near_word_is_suggested), cmocka_unit_test(versions_are_not_floats),
    cmocka_unit_test(a_map_keeps_every_key_as_it_grows),
    cmocka_unit_test(lz4_copies_overlapping_matches_and_refuses_bad_ones))
