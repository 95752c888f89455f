#include "harness.h"

#include "read/compiles/rewrite.h"

void fuzz_one(const uint8_t *bytes, size_t size) {
    NvccCall call = nvcc_args_read(nvcc_words(text_slice((const char *)bytes, size), &(Spans){0}));
    ForcePlan plan = {targets_from_text("sm_80 sm_100 sm_120f compute_100"),
                      targets_from_text("sm_80 sm_100 sm_120")};
    rewrite_describe_call(&call);
    Rewrite rewrite = rewrite_decide(&call, &plan);
    if (rewrite.action != FORCE_REWRITE)
        return;
    Targets targets = rewrite.targets;
    REQUIRE(targets.count > 0);
    FOR_EACH (target, targets)
        FOR_EACH (other, targets)
            REQUIRE(!targets_clash(*target, *other));
}
