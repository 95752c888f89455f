#include "harness_scan.h"

#include "archive/scan.h"
#include "check/file_check.h"

void fuzz_scan(const char *magic, const char *name, const uint8_t *bytes, size_t size) {
    Diagnostics diags = {0};
    Scan scan = {.diags = &diags};
    Group groups[] = {{"a", .cc = {8, 6}}, {"b", .cc = {9, 0}, .cuda = {12, 4}}};
    if (size < strlen(magic) || memcmp(bytes, magic, strlen(magic)) != 0)
        return;
    scan_blob(&scan, blob_in_memory(bytes, size), name);
    FOR_EACH (file, scan.files) {
        FileCheck check = file_check(file, (Fleet){groups, COUNT_OF(groups), 0});
        FOR_EACH (outcome, check.outcomes)
            REQUIRE(outcome->why != NULL);
        REQUIRE(check.unneeded_bytes <= check.bytes);
    }
}
