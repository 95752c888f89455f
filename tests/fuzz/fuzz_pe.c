#include "harness_binary.h"

void fuzz_one(const uint8_t *bytes, size_t size) {
    BinaryKind kind = binary_kind(bytes, size, "a.obj");
    if (kind == BINARY_PE || kind == BINARY_COFF)
        fuzz_binary(kind, bytes, size);
}
