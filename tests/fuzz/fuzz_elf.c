#include "harness_binary.h"
#include "harness_scan.h"

void fuzz_one(const uint8_t *bytes, size_t size) {
    fuzz_scan("\177ELF", "a.so", bytes, size);
    fuzz_binary(BINARY_ELF, bytes, size);
}
