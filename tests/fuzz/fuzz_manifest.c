// The input is an image's parts: on each line a name, a space, and the part's JSON.
#include "base/arena.h"
#include "harness.h"
#include "read/scan/image/manifest.h"

static ExaminedFile *find_part(void *state, const char *name) {
    const Strings *lines = state;
    const char *start = text_format("%s ", name);
    FOR_EACH (line, *lines) {
        if (!text_starts(*line, start))
            continue;
        ExaminedFile *part = arena_alloc(sizeof *part);
        part->text = text_after(*line, start);
        return part;
    }
    return NULL;
}

static void choose(ImageManifests manifests, const char *platform) {
    Diagnostics diags = {0};
    ImageManifests chosen = platform_choose(manifests, platform, "image", &diags);
    bool is_refused = diag_status(&diags) != STATUS_OK;
    REQUIRE(is_refused == (chosen.count == 0));
    FOR_EACH (manifest, chosen) {
        FOR_EACH (layer, manifest->layers)
            REQUIRE(layer->name != NULL);
    }
}

void fuzz_one(const uint8_t *bytes, size_t size) {
    Strings lines = text_words(text_slice((const char *)bytes, size), "\n");
    ImageParts parts = {find_part, &lines};
    ImageManifests manifests = {0};
    Fault fault = {0};
    if (!manifests_exist(&parts))
        return;
    if (!manifests_read(&parts, &manifests, &fault)) {
        REQUIRE(fault.message[0] != '\0');
        return;
    }
    choose(manifests, NULL);
    choose(manifests, "linux/arm64");
}
