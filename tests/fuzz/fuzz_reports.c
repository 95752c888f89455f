#include "harness_import.h"

// Any mixture of formats, with the prefixes of hosts and the books.
void fuzz_one(const uint8_t *bytes, size_t size) {
    fuzz_import(bytes, size);
}
