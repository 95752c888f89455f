#include "model/compat.h"

#include "model/toolkit.h"

// From here on, a runtime starts on any driver of its own major version.
enum { FIRST_MINOR_COMPATIBLE_MAJOR = 11 };

bool compat_target_fits(Target target, Capability gpu) {
    if (capability_same_chip(target.cc, gpu))
        return true;
    if (target.variant == VARIANT_SPECIFIC || capability_compare(target.cc, gpu) > 0)
        return false;
    if (target.kind == CODE_PTX && target.variant == VARIANT_PLAIN)
        return true;
    return target.cc.major == gpu.major && !architecture_of(target.cc)->isolated &&
           !architecture_of(gpu)->isolated;
}

// Any cubin comes before any PTX; then the nearest architecture, then the richest variant.
static bool driver_prefers(Target a, Target b, Capability gpu) {
    if (a.kind != b.kind)
        return a.kind == CODE_CUBIN;
    bool a_exact = capability_compare(a.cc, gpu) == 0, b_exact = capability_compare(b.cc, gpu) == 0;
    return a_exact != b_exact ? a_exact : target_compare(a, b) > 0;
}

// A driver from a branch past the table's end may be at any later level.
static bool level_is_open_ended(const Group *group) {
    Releases all = releases_all();
    return !version_known(group->cuda) && group->driver.parts[0] > VEC_LAST(all)->driver.parts[0];
}

static bool level_is_certain(const Group *group) {
    return version_known(group_level(group)) && !level_is_open_ended(group);
}

bool compat_driver_assumed(const Group *group, Version toolkit) {
    return !version_known(group_level(group)) ||
           (level_is_open_ended(group) && version_compare(toolkit, group_level(group)) > 0);
}

static bool runtime_starts(Version toolkit, const Group *group) {
    if (!version_known(toolkit) || !level_is_certain(group))
        return true;
    const Release *release = release_find(toolkit);
    Version level = group_level(group);
    bool level_is_the_drivers = group->driver.count && !architecture_of(group->cc)->tegra &&
                                version_compare(level, release_level_of(group->driver)) == 0;
    if (release && level_is_the_drivers)
        return driver_compare(group->driver, release->oldest_driver) >= 0;
    return toolkit.major >= FIRST_MINOR_COMPATIBLE_MAJOR ? level.major >= toolkit.major
                                                         : version_compare(level, toolkit) >= 0;
}

static Obstacle obstacle_to(const Code *code, Version toolkit, const Group *group) {
    int last_driver = architecture_of(group->cc)->last_driver;
    if (!code)
        return OBSTACLE_NO_CODE;
    // Windows drivers, as WSL2 reports them, run a few numbers past their branch.
    if (last_driver && group->driver.parts[0] >= last_driver + 10)
        return OBSTACLE_DRIVER_DROPPED_GPU;
    if (!runtime_starts(toolkit, group))
        return OBSTACLE_DRIVER_TOO_OLD;
    if (code->target.kind == CODE_PTX && level_is_certain(group) &&
        version_compare(code->ptx, release_ptx_of(group_level(group))) > 0)
        return OBSTACLE_PTX_TOO_NEW;
    return OBSTACLE_NONE;
}

Judgement compat_judge(Codes codes, Version toolkit, const Group *group) {
    const Code *chosen = NULL;
    FOR_EACH (code, codes)
        if (compat_target_fits(code->target, group->cc) &&
            (!chosen || driver_prefers(code->target, chosen->target, group->cc)))
            chosen = code;
    Judgement judgement = {.verdict = VERDICT_FAILS,
                           .obstacle = obstacle_to(chosen, toolkit, group)};
    if (chosen)
        judgement.code = *chosen;
    if (judgement.obstacle != OBSTACLE_NONE)
        return judgement;
    if (judgement.code.target.kind == CODE_PTX)
        judgement.verdict = VERDICT_JIT;
    else if (capability_same_chip(judgement.code.target.cc, group->cc))
        judgement.verdict = VERDICT_NATIVE;
    else
        judgement.verdict = VERDICT_COMPATIBLE;
    return judgement;
}

Codes codes_built_by(Targets targets, Version toolkit) {
    Codes codes = {0};
    FOR_EACH (target, targets)
        VEC_PUSH(codes, (Code){*target, release_ptx_of(toolkit), 0});
    return codes;
}

Targets codes_targets(Codes codes) {
    Targets targets = {0};
    FOR_EACH (code, codes)
        targets_add(&targets, code->target);
    return targets;
}

const char *verdict_name(Verdict verdict) {
    static const char *const names[] = {"native", "compatible", "jit", "partial", "fails"};
    return names[verdict];
}
