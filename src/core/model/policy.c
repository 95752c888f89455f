#include "core/model/policy.h"

#include "core/model/toolkit.h"

#define VARIANT_WORDS "plain family specific"
#define VERIFY_WORDS "compile none run"

// Each setter returns NULL, or else how to correct the value.

// `choices` are separated by spaces, in the order of the enumeration that *index belongs to.
static const char *choose(const char *value, const char *choices, int *index) {
    Strings words = text_words(choices, " ");
    for (size_t i = 0; i < words.count; i++) {
        if (text_equal_nocase(value, words.items[i])) {
            *index = (int)i;
            return NULL;
        }
    }
    *index = 0;
    return diag_suggest(value, words);
}

static const char *set_switch(bool *field, const char *value) {
    value = text_lower(value);
    *field = text_is_among(value, "true yes on 1");
    if (*field || text_is_among(value, "false no off 0"))
        return NULL;
    return "use true or false";
}

// Takes 8.0, sm_90a, compute_90a and 90a.
static bool parse_ptx_target(const char *value, Target *target) {
    if (capability_parse(value, &target->cc) || target_parse(value, target))
        return true;
    return target_scan(&value, target) && !*value;
}

static const char *set_ptx(Policy *policy, const char *value) {
    static const char FIX[] = "use highest, none, or capabilities such as 8.0 or 9.0,12.0";
    policy->ptx_targets = (Targets){0};
    policy->ptx = text_equal_nocase(value, "none") ? PTX_NONE : PTX_HIGHEST;
    if (policy->ptx == PTX_NONE || text_equal_nocase(value, "highest"))
        return NULL;
    Strings names = text_words(value, ",; ");
    FOR_EACH (name, names) {
        Target target = {0};
        if (!parse_ptx_target(*name, &target))
            return FIX;
        targets_add(&policy->ptx_targets, target_as(target, CODE_PTX));
        policy->ptx = PTX_CHOSEN;
    }
    return names.count ? NULL : FIX;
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
    const char *fix = choose(value, VARIANT_WORDS, &index);
    policy->variant_chosen = true;
    policy->variant = (Variant)index;
    return fix;
}

static const char *set_verify(Policy *policy, const char *value) {
    int index;
    const char *fix = choose(value, VERIFY_WORDS, &index);
    policy->verify = (VerifyMode)index;
    return fix;
}

// The table also has CUDA levels that only a driver ever had, and their rows name no host compiler.
static bool is_toolkit(const Release *release) {
    return release->gcc != 0;
}

// A version past the table's end is taken on trust.
static bool toolkit_may_exist(Version version) {
    const Release *release = release_find(version);
    if (release)
        return is_toolkit(release);
    Releases all = releases_all();
    return version_compare(version, VEC_LAST(all)->version) > 0;
}

static const char *set_cuda(Policy *policy, const char *value) {
    if (!version_parse(value, &policy->cuda))
        return "write a toolkit version as X.Y, such as 12.4";
    if (toolkit_may_exist(policy->cuda))
        return NULL;
    Releases all = releases_all();
    Strings same_major = {0};
    FOR_EACH (other, all)
        if (is_toolkit(other) && other->version.major == policy->cuda.major)
            VEC_PUSH(same_major, version_text(other->version));
    if (!same_major.count)
        return text_format("the oldest toolkit supported is %s",
                           version_text(all.items[0].version));
    return text_format("there is no such toolkit; use %s",
                       strings_sentence(same_major, "or", same_major.count));
}

// What follows the release, as in 2.4.1+cu121, does not matter.
static const char *set_torch(Policy *policy, const char *value) {
    if (version_scan(&value, &policy->torch) && (!*value || is_one_of(*value, ".+")))
        return NULL;
    return "write a PyTorch release as X.Y, such as 2.4";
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

Version policy_release(const Policy *policy, const char *package) {
    if (text_equal(package, "torch"))
        return policy->torch;
    return (Version){0};
}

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

void policy_set_grading(const Policy *policy, Diagnostics *diags) {
    diags->grading.allows_uncovered = policy->allow_uncovered;
    diags->grading.allows_partial = policy->allow_partial;
    diags->grading.is_strict = policy->strict;
}

static void add_setting(Settings *settings, bool is_chosen, const char *key, const char *value) {
    if (is_chosen)
        VEC_PUSH(*settings, (Setting){key, value, NULL});
}

Settings policy_settings(const Policy *policy) {
    Settings settings = {0};
    add_setting(&settings, policy->ptx == PTX_NONE, "ptx", "none");
    add_setting(&settings, policy->ptx == PTX_CHOSEN, "ptx",
                strings_join(targets_names(policy->ptx_targets), ","));
    add_setting(&settings, policy->minimal, "minimal", "true");
    add_setting(&settings, policy->required.count > 0, "require",
                strings_join(features_names(policy->required), ","));
    add_setting(&settings, policy->variant_chosen, "variant",
                text_words(VARIANT_WORDS, " ").items[policy->variant]);
    add_setting(&settings, policy->verify != VERIFY_COMPILE, "verify",
                text_words(VERIFY_WORDS, " ").items[policy->verify]);
    add_setting(&settings, version_known(policy->cuda), "cuda", version_text(policy->cuda));
    add_setting(&settings, version_known(policy->torch), "torch", version_text(policy->torch));
    add_setting(&settings, policy->strict, "strict", "true");
    add_setting(&settings, policy->allow_uncovered, "allow-uncovered", "true");
    add_setting(&settings, policy->allow_partial, "allow-partial", "true");
    return settings;
}
