#include "harness_scan.h"

#include "commands/check/files/file_check.h"
#include "read/scan/scan.h"

void fuzz_scan(const char *magic, const char *name, const uint8_t *bytes, size_t size) {
    if (size < strlen(magic) || memcmp(bytes, magic, strlen(magic)) != 0)
        return;
    Group groups[] = {{"a", .cc = {8, 6}}, {"b", .cc = {9, 0}, .cuda = {12, 4}}};
    Fleet fleet = {groups, COUNT_OF(groups), 0};
    Diagnostics diags = {0};
    Scan scan = {
        .diags = &diags, .fleet = fleet, .kernels = KERNELS_OF_OWN_CODE, .finds_packages = true};
    scan_blob(&scan, blob_in_memory(bytes, size), name);
    REQUIRE(scan.unread.count <= diags.count);
    FOR_EACH (file, scan.found) {
        FileCheck check = file_check(&file->code, fleet);
        FOR_EACH (outcome, check.outcomes)
            REQUIRE(outcome->why != NULL);
        REQUIRE(check.unneeded_bytes <= check.bytes);
    }
}
