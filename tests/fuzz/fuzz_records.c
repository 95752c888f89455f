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
    Location image = location_on_disk("image.tar");
    for (size_t i = 0; i < COUNT_OF(RECORDS); i++) {
        REQUIRE(path_is_package_record(RECORDS[i]));
        records_read(&records, location_in_archive(image, RECORDS[i]), text);
    }
    records_read(&records, location_in_archive(image, text), text);
    FOR_EACH (each, records.packages)
        REQUIRE((*each)->name && location_lies_in((*each)->root, image));
    const Package *package = records_package_of(&records, location_in_archive(image, LIBRARY));
    REQUIRE(!package || (package->name && package->root.text));
}
