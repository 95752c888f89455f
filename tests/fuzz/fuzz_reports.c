#include "harness_import.h"

// Through the telling of formats, which takes what it does not know for a report.
void fuzz_one(const uint8_t *bytes, size_t size) {
    fuzz_import(bytes, size, NULL);
}
