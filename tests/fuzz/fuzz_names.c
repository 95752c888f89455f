#include "commands/import/gpu_signs.h"
#include "core/inventory/aliases.h"
#include "core/names/gpu_split.h"
#include "harness.h"

// "A30/40" gives an A40, so after a slash a card may gain the letters of the one before.
static void require_taken_from(const char *name, const char *card) {
    if (!strchr(name, '/')) {
        REQUIRE(strstr(name, card));
        return;
    }
    Strings pieces = text_words(card, "/");
    FOR_EACH (piece, pieces)
        REQUIRE(strstr(name, *piece + strspn(*piece, "ABCDEFGHIJKLMNOPQRSTUVWXYZ")));
}

void fuzz_one(const uint8_t *bytes, size_t size) {
    const char *name = text_slice((const char *)bytes, size);
    Resolution resolution = catalogue_resolve(name);
    REQUIRE((resolution.outcome == NAME_RESOLVED) == capability_valid(resolution.cc));
    REQUIRE(!catalogue_names_differ(name, name));
    catalogue_resolve_word(name);
    REQUIRE(!text_is_gpu_name(name) || text_shows_gpu(name));
    NameParts cards = gpu_split_typed(name);
    FOR_EACH (card, cards) {
        int count;
        require_taken_from(name, gpu_without_count(card->text, &count));
    }
}
