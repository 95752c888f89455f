#include "harness.h"

#include "read/packages/package_records.h"

#define LIBRARY "env/lib/site-packages/demo/libdemo.so"

static const char *const RECORDS[] = {
    "env/lib/site-packages/demo-1.0.dist-info/RECORD",
    "env/lib/site-packages/demo-1.0.dist-info/WHEEL",
    "env/lib/site-packages/torch/version.py",
    "env/conda-meta/demo-1.0-0.json",
    "env/info/index.json",
    "env/var/lib/dpkg/info/demo:amd64.list",
};

// The input is the text of every kind of record, and then the path of one.
void fuzz_one(const uint8_t *bytes, size_t size) {
    const char *text = text_slice((const char *)bytes, size);
    PackageRecords records = records_begin();
    records_expect(&records, LIBRARY);
    for (size_t i = 0; i < COUNT_OF(RECORDS); i++) {
        REQUIRE(records_want(RECORDS[i]));
        records_read(&records, RECORDS[i], text, size);
    }
    if (records_want(text))
        records_read(&records, text, text, size);
    const Package *package = records_package_of(&records, LIBRARY);
    REQUIRE(!package || (package->name && package->root));
}
