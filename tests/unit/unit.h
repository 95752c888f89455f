// cmocka, and short ways to write the inputs of a test.
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "core/model/fleet.h"

#define TEST(name) static void name(void **state __attribute__((unused)))
#define RUN(...)                                                                                   \
    int main(void) {                                                                               \
        const struct CMUnitTest tests[] = {__VA_ARGS__};                                           \
        return cmocka_run_group_tests(tests, NULL, NULL);                                          \
    }

// Names the case when it fails.
static inline void assert_case(const char *input, const char *actual, const char *expected) {
    if (!text_equal(actual, expected))
        fail_msg("'%s' gave '%s', not '%s'", input, actual ? actual : "(null)",
                 expected ? expected : "(null)");
}

// From "8.0" or "8.0@535.104.05".
static inline Group group_from(const char *text) {
    Strings parts = text_fields(text, '@');
    Group group = {.name = parts.items[0], .cc = capability_of(parts.items[0])};
    if (parts.count > 1)
        driver_parse(parts.items[1], &group.driver);
    return group;
}
