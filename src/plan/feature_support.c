#include "plan/feature_support.h"

#include "plan/request.h"

FeatureSupport feature_support(const Feature *feature, const Toolkit *toolkit, Capability gpu) {
    static const FeatureSupport by_variant[] = {SUPPORT_PLAIN, SUPPORT_FAMILY, SUPPORT_SPECIFIC};
    Request request = {.toolkit = *toolkit};
    VEC_PUSH(request.policy.required, *feature);
    Target target;
    if (request_choose(&request, CODE_CUBIN, gpu, &target) ||
        request_choose(&request, CODE_PTX, gpu, &target))
        return by_variant[target.variant];
    return feature_in_hardware(feature, gpu) ? SUPPORT_OTHER_TOOLKIT : SUPPORT_NONE;
}

const char *feature_support_name(FeatureSupport support) {
    static const char *const names[] = {"yes", "f", "a", "toolkit", "no"};
    return names[support];
}
