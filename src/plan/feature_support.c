#include "plan/feature_support.h"

#include "plan/request.h"

FeatureSupport feature_support(const Feature *feature, const Toolkit *toolkit, Capability gpu) {
    static const FeatureSupport by_variant[] = {
        [VARIANT_PLAIN] = SUPPORT_PLAIN,
        [VARIANT_FAMILY] = SUPPORT_FAMILY,
        [VARIANT_SPECIFIC] = SUPPORT_SPECIFIC,
    };
    Request request = {.toolkit = *toolkit};
    VEC_PUSH(request.policy.required, *feature);
    Target target;
    if (request_choose(&request, CODE_CUBIN, gpu, &target) ||
        request_choose(&request, CODE_PTX, gpu, &target))
        return by_variant[target.variant];
    if (feature_in_hardware(feature, gpu))
        return SUPPORT_OTHER_TOOLKIT;
    return SUPPORT_NONE;
}

const char *feature_support_name(FeatureSupport support) {
    static const char *const names[] = {
        [SUPPORT_PLAIN] = "yes",  [SUPPORT_FAMILY] = "f",
        [SUPPORT_SPECIFIC] = "a", [SUPPORT_OTHER_TOOLKIT] = "toolkit",
        [SUPPORT_NONE] = "no",
    };
    return names[support];
}
