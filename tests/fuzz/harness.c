#include "harness.h"

#include "base/arena.h"

#include <stdio.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    Arena *mark = arena_mark();
    fuzz_one(bytes, size);
    arena_release(mark);
    return 0;
}

void fuzz_fail(const char *condition) {
    fprintf(stderr, "does not hold: %s\n", condition);
    abort();
}
