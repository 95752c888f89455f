#include "harness_binary.h"
#include "harness_scan.h"

void fuzz_one(const uint8_t *bytes, size_t size) {
    fuzz_scan("", "a.fatbin", bytes, size);
    fuzz_scan("", "a.ptx", bytes, size);
    fuzz_binary(BINARY_FATBIN, bytes, size);
}
