#include "harness.h"

#include "commands/check/lists/list_check.h"
#include "core/consumer/consumer.h"
#include "core/consumer/projects.h"
#include "core/consumer/typed_list.h"

// The corrected list, read the same way, serves the group.
static void check_as(const Consumer *consumer, const char *text) {
    Group group = {.name = "a", .cc = {8, 6}};
    Request request = {.toolkit = toolkit_from_table((Version){12, 9}), .consumer = *consumer};
    VEC_PUSH(request.fleet, group);
    ArchList list = consumer_read(consumer, text, &request.toolkit);
    ListCheck check = list_check(list, &request, NULL, &(Diagnostics){0});
    REQUIRE(check.corrected);
    ArchList corrected = consumer_read(consumer, check.corrected, &request.toolkit);
    REQUIRE(!corrected.faults.count);
    Judgement judgement = compat_judge_targets(corrected.targets, request.toolkit.version, &group);
    REQUIRE(judgement.verdict != VERDICT_FAILS);
}

void fuzz_one(const uint8_t *bytes, size_t size) {
    const char *text = text_slice((const char *)bytes, size);
    marker_is_in(&(Marker){.words = "project(Kokkos"}, text);
    TypedList typed = typed_list_identify(text);
    check_as(typed.consumer, typed.list);
    Consumers consumers = consumers_all();
    check_as(consumers.items[size % consumers.count], text);
}
