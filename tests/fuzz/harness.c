#include "harness.h"

#include "base/arena.h"
#include "consumer/torch_releases.h"
#include "model/catalogue.h"
#include "model/feature.h"
#include "model/toolkit.h"

#include <stdio.h>

// The built-in tables are parsed on first use, and must lie below the mark.
static void load_tables(void) {
    releases_all();
    features_all();
    architectures_all();
    torch_is_known((Version){2, 0});
    catalogue_resolve("p5.48xlarge");
    catalogue_resolve("hopper");
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    static bool loaded;
    arena_load_once(&loaded, load_tables);
    Arena *mark = arena_mark();
    fuzz_one(bytes, size);
    arena_release(mark);
    return 0;
}

void fuzz_fail(const char *condition) {
    fprintf(stderr, "does not hold: %s\n", condition);
    abort();
}
