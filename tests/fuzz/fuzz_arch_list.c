#include "harness.h"

#include "emit/list_report.h"

void fuzz_one(const uint8_t *bytes, size_t size) {
    Group group = {"a", .cc = {8, 6}};
    Request request = {{&group, 1, 1}, .toolkit = toolkit_from_table((Version){12, 9})};
    ArchList list =
        arch_list_read(text_slice((const char *)bytes, size), NULL, &request.toolkit, (Version){0});
    ListCheck check = list_check(list, &request, NULL, &(Diagnostics){0});
    // The corrected list, read the same way, serves the group.
    ArchList corrected =
        arch_list_read(list_report_corrected(&check), list.format, &request.toolkit, (Version){0});
    REQUIRE(!corrected.faults.count &&
            text_equal(targets_text(corrected.targets), "sm_86 compute_86"));
}
