#include "harness.h"

#include "core/model/hostlist.h"

void fuzz_one(const uint8_t *bytes, size_t size) {
    const char *list = text_slice((const char *)bytes, size);
    Strings hosts = {0}, again = {0};
    size_t count;
    if (hostlist_count(list, &count) || count > 2000)
        return;
    REQUIRE(!hostlist_expand(list, &hosts) && hosts.count == count);
    REQUIRE(hostlist_contains(list, hosts.items[0]) && hostlist_contains(list, *VEC_LAST(hosts)));
    REQUIRE(!hostlist_expand(strings_join(hostlist_fold(hosts), ","), &again));
    strings_sort_unique(&hosts);
    strings_sort_unique(&again);
    REQUIRE(text_equal(strings_join(hosts, " "), strings_join(again, " ")));
}
