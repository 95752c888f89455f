#include "model/feature.h"

#include "base/embedded.h"

Features features_all(void) {
    static Features all;
    if (all.count)
        return all;
    Rows rows = embedded_table("data/features.tsv", 5);
    FOR_EACH (row, rows) {
        const char **cell = row->items;
        VEC_PUSH(all,
                 (Feature){cell[0], cell[4], capability_of(cell[1]), cell[2], version_of(cell[3])});
    }
    return all;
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
    if (version_known(toolkit) && version_compare(toolkit, feature->toolkit) < 0)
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
    return text_format("an a or f target of capability %s",
                       strings_sentence(text_words(feature->only, " "), "or", 12));
}

const char *feature_probe(const Feature *feature) {
    return embedded_text(text_format("kernels/features/%s.cu", feature->name));
}
