#include "model/policy.h"

#include "model/toolkit.h"

// Each setter returns NULL, or how to correct the value.

static const char *choose(const char *value, const char *choices, int *index) {
    Strings words = text_words(choices, " ");
    for (*index = 0; (size_t)*index < words.count; ++*index)
        if (text_equal_nocase(value, words.items[*index]))
            return NULL;
    *index = 0;
    return diag_suggest(value, words);
}

static const char *set_switch(bool *field, const char *value) {
    value = text_lower(value);
    *field = text_is_among(value, "true yes on 1");
    return *field || text_is_among(value, "false no off 0") ? NULL : "use true or false";
}

static const char *set_ptx(Policy *policy, const char *value) {
    int index;
    Target target = {0};
    const char *rest = value;
    if (!choose(value, "highest none", &index)) {
        policy->ptx = (PtxMode)index;
        return NULL;
    }
    if (!capability_parse(value, &target.cc) && !target_parse(value, &target) &&
        !(target_scan(&rest, &target) && !*rest))
        return "use highest, none or a capability such as 8.0";
    policy->ptx = PTX_CHOSEN;
    policy->ptx_target = target_as(target, CODE_PTX);
    return NULL;
}

static const char *set_require(Policy *policy, const char *value) {
    policy->required = (Features){0};
    Strings names = text_words(value, ",; ");
    FOR_EACH (name, names) {
        const Feature *feature = feature_find(*name);
        if (!feature)
            return text_format("'%s' is not a feature; %s", *name,
                               diag_suggest(*name, features_names(features_all())));
        if (!strings_contain(features_names(policy->required), feature->name))
            VEC_PUSH(policy->required, *feature);
    }
    return NULL;
}

static const char *set_variant(Policy *policy, const char *value) {
    int index;
    const char *fix = choose(value, "plain family specific", &index);
    policy->variant_chosen = true;
    policy->variant = (Variant)index;
    return fix;
}

static const char *set_verify(Policy *policy, const char *value) {
    int index;
    const char *fix = choose(value, "compile none run", &index);
    policy->verify = (VerifyMode)index;
    return fix;
}

static const char *set_cuda(Policy *policy, const char *value) {
    if (!version_parse(value, &policy->cuda))
        return "write a toolkit version as X.Y, such as 12.4";
    Releases all = releases_all();
    const Release *release = release_find(policy->cuda);
    if (release ? release->gcc : version_compare(policy->cuda, VEC_LAST(all)->version) > 0)
        return NULL;
    Strings known = {0};
    FOR_EACH (other, all)
        if (other->gcc && other->version.major == policy->cuda.major)
            VEC_PUSH(known, version_text(other->version));
    return known.count
               ? text_format("there is no such toolkit; use %s", strings_sentence(known, "or", 12))
               : text_format("the oldest toolkit supported is %s",
                             version_text(all.items[0].version));
}

static const char *set_torch(Policy *policy, const char *value) {
    return version_scan(&value, &policy->torch) && (!*value || is_one_of(*value, ".+"))
               ? NULL
               : "write a PyTorch release as X.Y, such as 2.4";
}

static const char *set_minimal(Policy *policy, const char *value) {
    return set_switch(&policy->minimal, value);
}
static const char *set_strict(Policy *policy, const char *value) {
    return set_switch(&policy->strict, value);
}
static const char *set_allow_uncovered(Policy *policy, const char *value) {
    return set_switch(&policy->allow_uncovered, value);
}
static const char *set_allow_partial(Policy *policy, const char *value) {
    return set_switch(&policy->allow_partial, value);
}

static const struct {
    const char *key;
    const char *(*set)(Policy *policy, const char *value);
} SETTERS[] = {
    {"ptx", set_ptx},
    {"minimal", set_minimal},
    {"require", set_require},
    {"variant", set_variant},
    {"verify", set_verify},
    {"cuda", set_cuda},
    {"torch", set_torch},
    {"strict", set_strict},
    {"allow-uncovered", set_allow_uncovered},
    {"allow-partial", set_allow_partial},
};

Strings policy_keys(void) {
    Strings keys = {0};
    for (size_t i = 0; i < COUNT_OF(SETTERS); i++)
        VEC_PUSH(keys, SETTERS[i].key);
    return keys;
}

bool policy_apply(Policy *policy, Setting setting, Diagnostics *diags) {
    const char *fix = NULL;
    for (size_t i = 0; i < COUNT_OF(SETTERS); i++)
        if (text_equal(SETTERS[i].key, setting.key))
            fix = SETTERS[i].set(policy, setting.value);
    if (fix)
        diag_bad_input(diags, setting.place,
                       text_format("'%s' is not a valid value for %s", text_excerpt(setting.value),
                                   setting.key),
                       fix);
    return !fix;
}
