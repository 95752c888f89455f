#include "plan/request.h"

#include "consumer/torch_releases.h"
#include "model/compat.h"

Consumer consumer_torch(Version release) {
    return (Consumer){
        .name =
            version_known(release) ? text_format("PyTorch %s", version_text(release)) : "PyTorch",
        .lacks_family = true,
        .lacks_lone_ptx = true,
        .is_torch = true,
        .torch = release,
    };
}

bool consumer_accepts(const Consumer *consumer, Target target) {
    if (consumer->lacks_family && target.variant == VARIANT_FAMILY)
        return false;
    return !consumer->is_torch || torch_accepts(consumer->torch, target);
}

bool request_allows(const Request *request, Target target) {
    const Policy *policy = &request->policy;
    if (policy->variant_chosen && policy->variant == VARIANT_PLAIN &&
        target.variant != VARIANT_PLAIN)
        return false;
    return toolkit_builds(&request->toolkit, target) &&
           consumer_accepts(&request->consumer, target) &&
           !features_lacking(policy->required, target, request->toolkit.version);
}

// Lower is better: the variant asked for, then the plainer ones, then the richer ones.
static int variant_rank(Variant variant, Variant wanted) {
    return variant <= wanted ? (int)(wanted - variant) : (int)variant;
}

static bool is_better(Target a, Target b, Capability gpu, Variant wanted) {
    if (capability_compare(a.cc, b.cc) == 0)
        return variant_rank(a.variant, wanted) < variant_rank(b.variant, wanted);
    if (capability_compare(a.cc, gpu) == 0 || capability_compare(b.cc, gpu) == 0)
        return capability_compare(a.cc, gpu) == 0;
    return capability_compare(a.cc, b.cc) > 0;
}

bool request_choose(const Request *request, CodeKind kind, Capability gpu, Target *chosen) {
    Variant wanted = kind == CODE_CUBIN ? request->policy.variant : VARIANT_PLAIN;
    bool found = false;
    FOR_EACH (built, request->toolkit.targets) {
        Target target = target_as(*built, kind);
        if (compat_target_fits(target, gpu) &&
            (!found || is_better(target, *chosen, gpu, wanted)) &&
            request_allows(request, target)) {
            *chosen = target;
            found = true;
        }
    }
    return found;
}
