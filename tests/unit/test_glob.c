#include "unit.h"

#include "base/glob.h"

TEST(stars_and_question_marks) {
    assert_true(glob_matches("*", ""));
    assert_true(glob_matches("lib*.so**", "libk.so"));
    assert_true(glob_matches("p/*_sm9?.so", "p/a/b_sm90_sm90.so"));
    assert_false(glob_matches("lib*.so", "libk.so.1"));
    assert_false(glob_matches("a?", "a"));
    assert_false(glob_matches("", "a"));
}

TEST(an_escaped_text_matches_only_itself) {
    const char *pattern = glob_escaped("a*b?\\");
    assert_true(glob_matches(pattern, "a*b?\\"));
    assert_false(glob_matches(pattern, "axb?\\"));
    assert_false(glob_matches(pattern, "a*bx\\"));
}

RUN(cmocka_unit_test(stars_and_question_marks),
    cmocka_unit_test(an_escaped_text_matches_only_itself))
