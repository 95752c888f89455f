#include "harness.h"
#include "inventory/aliases.h"

void fuzz_one(const uint8_t *bytes, size_t size) {
    const char *name = text_slice((const char *)bytes, size);
    Resolution resolution = catalogue_resolve(name);
    REQUIRE((resolution.outcome == NAME_RESOLVED) == capability_valid(resolution.cc));
    REQUIRE(!catalogue_names_differ(name, name));
    catalogue_resolve_word(name);
}
