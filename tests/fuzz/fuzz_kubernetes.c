#include "harness.h"

// This also covers the step that tells the formats apart.
void fuzz_one(const uint8_t *bytes, size_t size) {
    fuzz_import(bytes, size, NULL);
}
