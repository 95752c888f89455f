#include "harness.h"
#include "import/gpu_signs.h"
#include "inventory/aliases.h"
#include "model/gpu_split.h"

void fuzz_one(const uint8_t *bytes, size_t size) {
    const char *name = text_slice((const char *)bytes, size);
    Resolution resolution = catalogue_resolve(name);
    REQUIRE((resolution.outcome == NAME_RESOLVED) == capability_valid(resolution.cc));
    REQUIRE(!catalogue_names_differ(name, name));
    catalogue_resolve_word(name);
    REQUIRE(!text_is_gpu_name(name) || text_shows_gpu(name));
    Strings cards = gpu_split(name);
    FOR_EACH (card, cards) {
        int count;
        REQUIRE(strstr(name, gpu_without_count(*card, &count)));
    }
}
