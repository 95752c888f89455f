#include "read/compiles/stand_in.h"

#include "core/probe/toolkit/nvcc_find.h"
#include "os/path.h"

enum {
    STAND_IN_NVCC,
    STAND_IN_ROOT,
    STAND_IN_TARGETS,
    STAND_IN_GPUS,
    STAND_IN_RULE,
    STAND_IN_TOOLKIT,
    STAND_IN_FIELD_COUNT
};

static const char *const FORCE_RULE_NAMES[] = {
    [FORCE_RULE_REPLACE] = "replace",
    [FORCE_RULE_NARROW] = "narrow",
};

Buffer stand_in_record(const StandIn *stand_in) {
    const char *fields[STAND_IN_FIELD_COUNT] = {
        [STAND_IN_NVCC] = stand_in->nvcc,
        [STAND_IN_ROOT] = stand_in->root,
        [STAND_IN_TARGETS] = targets_text(stand_in->plan.targets),
        [STAND_IN_GPUS] = targets_text(stand_in->plan.gpus),
        [STAND_IN_RULE] = FORCE_RULE_NAMES[stand_in->plan.rule],
        [STAND_IN_TOOLKIT] = version_text(stand_in->plan.toolkit),
    };
    Buffer record = {0};
    for (size_t i = 0; i < STAND_IN_FIELD_COUNT; i++)
        buffer_add_bytes(&record, fields[i], strlen(fields[i]) + 1);
    return record;
}

bool stand_in_load(const char *folder, StandIn *stand_in) {
    Strings fields = stand_in_fields(folder);
    if (fields.count != STAND_IN_FIELD_COUNT)
        return false;
    *stand_in = (StandIn){
        .folder = folder,
        .nvcc = fields.items[STAND_IN_NVCC],
        .root = fields.items[STAND_IN_ROOT],
        .plan.targets = targets_from_text(fields.items[STAND_IN_TARGETS]),
        .plan.gpus = targets_from_text(fields.items[STAND_IN_GPUS]),
        .plan.toolkit = version_of(fields.items[STAND_IN_TOOLKIT]),
    };
    if (text_equal(fields.items[STAND_IN_RULE], FORCE_RULE_NAMES[FORCE_RULE_NARROW]))
        stand_in->plan.rule = FORCE_RULE_NARROW;
    return stand_in->plan.targets.count > 0;
}

bool stand_in_load_for_nvcc(const char *nvcc, StandIn *stand_in) {
    return stand_in_load(path_parent(path_parent(nvcc)), stand_in);
}

bool stand_in_is_outdated(const char *nvcc) {
    StandIn stand_in;
    return path_exists(stand_in_plan_file(path_parent(path_parent(nvcc)))) &&
           !stand_in_load_for_nvcc(nvcc, &stand_in);
}

const char *toolkit_nvcc_in(const char *folder) {
    return path_join(path_join(folder, "bin"), program_file_name("nvcc"));
}
