#include "harness_scan.h"

void fuzz_one(const uint8_t *bytes, size_t size) {
    fuzz_scan("", "image.tar", bytes, size);
}
