#include "core/model/feature.h"

#include "base/arena.h"
#include "base/embedded.h"

enum {
    FEATURE_COLUMN_NAME,
    FEATURE_COLUMN_FROM,
    FEATURE_COLUMN_ONLY,
    FEATURE_COLUMN_TOOLKIT,
    FEATURE_COLUMN_MEANING,
    FEATURE_COLUMNS
};

static Features known_features;

static void load_features(void) {
    Rows rows = embedded_table("data/features.tsv", FEATURE_COLUMNS);
    FOR_EACH (row, rows) {
        Feature feature = {
            .name = row->items[FEATURE_COLUMN_NAME],
            .from = capability_of(row->items[FEATURE_COLUMN_FROM]),
            .only = row->items[FEATURE_COLUMN_ONLY],
            .toolkit = version_of(row->items[FEATURE_COLUMN_TOOLKIT]),
        };
        VEC_PUSH(known_features, feature);
    }
}

Features features_all(void) {
    static bool is_loaded;
    arena_load_once(&is_loaded, load_features);
    return known_features;
}

const Feature *feature_find(const char *name) {
    char *spelled = text_lower(name);
    for (char *c = spelled; *c; c++)
        if (is_one_of(*c, "_."))
            *c = '-';
    Features all = features_all();
    FOR_EACH (feature, all)
        if (text_equal(feature->name, spelled))
            return feature;
    return NULL;
}

Strings features_names(Features features) {
    Strings names = {0};
    FOR_EACH (feature, features)
        VEC_PUSH(names, feature->name);
    return names;
}

// `toolkit` may be unknown.
static bool feature_available(const Feature *feature, Target target, Version toolkit) {
    if (!version_reaches(toolkit, feature->toolkit))
        return false;
    if (capability_valid(feature->from))
        return capability_compare(target.cc, feature->from) >= 0;
    return target.variant != VARIANT_PLAIN &&
           text_is_among(capability_text(target.cc), feature->only);
}

const Feature *features_lacking(Features features, Target target, Version toolkit) {
    FOR_EACH (feature, features)
        if (!feature_available(feature, target, toolkit))
            return feature;
    return NULL;
}

bool feature_in_hardware(const Feature *feature, Capability gpu) {
    return feature_available(feature, (Target){CODE_CUBIN, gpu, VARIANT_SPECIFIC}, (Version){0});
}

const char *feature_needs(const Feature *feature) {
    if (capability_valid(feature->from))
        return text_format("capability %s or higher", capability_text(feature->from));
    Strings capabilities = text_words(feature->only, " ");
    return text_format("an a or f target of capability %s",
                       strings_sentence(capabilities, "or", capabilities.count));
}

const char *feature_probe(const Feature *feature) {
    return embedded_text(text_format("kernels/features/%s.cu", feature->name));
}
