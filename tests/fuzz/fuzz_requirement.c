#include "harness.h"

#include "commands/check/files/image_requirement.h"

void fuzz_one(const uint8_t *bytes, size_t size) {
    const char *text = text_slice((const char *)bytes, size);
    Requirement requirement = requirement_read(text);
    if (requirement.malformed) {
        REQUIRE(strstr(text, requirement.malformed));
        return;
    }
    Group vague = {.name = "vague", .cc = {8, 0}};
    Group exact = {.name = "exact", .gpu = "A100", .cc = {8, 0}};
    REQUIRE(driver_parse("535.104.05", &exact.driver));

    // Knowing more about a group never overturns what was certain.
    Truth before = requirement_holds(&requirement, &vague);
    REQUIRE(before == TRUTH_UNKNOWN || before == requirement_holds(&requirement, &exact));

    Requirement widened = requirement_read(text_format("%s arch>=8", text));
    REQUIRE(requirement_holds(&widened, &exact) == TRUTH_TRUE);
}
