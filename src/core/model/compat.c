#include "core/model/compat.h"

#include "core/model/toolkit.h"

// From this major version on, a runtime starts on any driver of its own major version.
enum { FIRST_MINOR_COMPATIBLE_MAJOR = 11 };
// The numbers of a branch's Windows drivers run a little past the branch's own.
enum { BRANCH_WIDTH = 10 };

static const Capability ORIN = {8, 7};

// What a driver can do, as far as that bears on which code it takes.
typedef struct {
    Capability gpu;
    Version level; // unknown for a driver that knows every form
    bool gives_orin_desktop_cubins;
} Chooser;

static Misfit misfit_of_isolated(Capability built_for, Capability gpu) {
    const Architecture *source = architecture_of(built_for);
    if (capability_compare(gpu, ORIN) == 0 && !source->isolated)
        return MISFIT_ORIN;
    if (source->tegra || architecture_of(gpu)->tegra)
        return MISFIT_TEGRA;
    return MISFIT_ISOLATED;
}

static Misfit misfit_of(Target target, Capability gpu) {
    if (capability_same_chip(target.cc, gpu))
        return MISFIT_NONE;
    if (capability_compare(target.cc, gpu) > 0)
        return MISFIT_FOR_NEWER_GPUS;
    if (target.variant == VARIANT_SPECIFIC)
        return MISFIT_OTHER_CHIP;
    if (target.kind == CODE_PTX && target.variant == VARIANT_PLAIN)
        return MISFIT_NONE;

    bool same_major = target.cc.major == gpu.major;
    bool isolated = architecture_of(target.cc)->isolated || architecture_of(gpu)->isolated;
    if (same_major && !isolated)
        return MISFIT_NONE;
    if (target.variant == VARIANT_FAMILY)
        return MISFIT_OTHER_FAMILY;
    if (!same_major)
        return MISFIT_OTHER_MAJOR;
    return misfit_of_isolated(target.cc, gpu);
}

bool compat_target_fits(Target target, Capability gpu) {
    return misfit_of(target, gpu) == MISFIT_NONE;
}

// Any cubin comes before any PTX; then the nearest architecture, then the richest variant.
static bool driver_prefers(Target a, Target b, Capability gpu) {
    if (a.kind != b.kind)
        return a.kind == CODE_CUBIN;
    bool a_is_exact = capability_compare(a.cc, gpu) == 0;
    bool b_is_exact = capability_compare(b.cc, gpu) == 0;
    if (a_is_exact != b_is_exact)
        return a_is_exact;
    return target_compare(a, b) > 0;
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
    Version level = group_level(group);
    if (!version_known(level))
        return true;
    return level_is_open_ended(group) && version_compare(toolkit, level) > 0;
}

// Whether the CUDA level follows from the driver's number. It does not on a Jetson, or where a
// compatibility package raises the level.
static bool level_is_the_drivers(const Group *group) {
    if (!group->driver.count || architecture_of(group->cc)->tegra)
        return false;
    return version_compare(group_level(group), release_level_of(group->driver)) == 0;
}

static bool runtime_starts(Version toolkit, const Group *group) {
    if (!version_known(toolkit) || !level_is_certain(group))
        return true;
    const Release *release = release_find(toolkit);
    if (release && level_is_the_drivers(group))
        return release_starts_on(release, group->driver);
    Version level = group_level(group);
    if (toolkit.major >= FIRST_MINOR_COMPATIBLE_MAJOR)
        return level.major >= toolkit.major;
    return version_compare(level, toolkit) >= 0;
}

static bool driver_dropped_gpu(const Group *group) {
    int last_branch = architecture_of(group->cc)->last_driver;
    return last_branch && group->driver.parts[0] >= last_branch + BRANCH_WIDTH;
}

static bool driver_reads_ptx(const Group *group, Version ptx) {
    if (!level_is_certain(group))
        return true;
    return version_compare(ptx, release_ptx_of(group_level(group))) <= 0;
}

Version code_form_level(const Code *code) {
    switch (code->form) {
    case FORM_ZSTD:
        return driver_feature_level(DRIVER_READS_ZSTD);
    case FORM_CONCATENATED:
        return driver_feature_level(DRIVER_READS_CONCATENATED);
    case FORM_TILE_IR:
        return version_newer(driver_feature_level(DRIVER_READS_TILE_IR), code->tile_ir);
    case FORM_CLASSIC:
        break;
    }
    return (Version){0};
}

Version code_level_needed(const Code *code) {
    if (!version_known(code->ptx))
        return code_form_level(code);
    return version_newer(code_form_level(code), release_first_with_ptx(code->ptx));
}

// What stops code that fits the GPU.
static Obstacle obstacle_to(const Code *code, Version toolkit, const Group *group) {
    if (driver_dropped_gpu(group))
        return OBSTACLE_DRIVER_DROPPED_GPU;
    if (!runtime_starts(toolkit, group))
        return OBSTACLE_DRIVER_TOO_OLD;
    if (code->target.kind == CODE_PTX && !driver_reads_ptx(group, code->ptx))
        return OBSTACLE_PTX_TOO_NEW;
    if (level_is_certain(group) && version_compare(group_level(group), code_form_level(code)) < 0)
        return OBSTACLE_FORM_TOO_NEW;
    return OBSTACLE_NONE;
}

Obstacle compat_ptx_obstacle(Version toolkit, const Group *group) {
    Code code = {.target = {CODE_PTX, group->cc, VARIANT_PLAIN}, .ptx = release_ptx_of(toolkit)};
    return obstacle_to(&code, toolkit, group);
}

static Chooser chooser_of(const Group *group) {
    Chooser chooser = {.gpu = group->cc};
    if (level_is_certain(group)) {
        chooser.level = group_level(group);
        Version first = driver_feature_level(DRIVER_GIVES_ORIN_DESKTOP_CUBINS);
        chooser.gives_orin_desktop_cubins = version_compare(chooser.level, first) >= 0;
    }
    return chooser;
}

static bool can_take(const Chooser *chooser, const Code *code) {
    Misfit misfit = misfit_of(code->target, chooser->gpu);
    if (misfit == MISFIT_ORIN && chooser->gives_orin_desktop_cubins)
        misfit = MISFIT_NONE;
    if (misfit != MISFIT_NONE)
        return false;
    // A driver passes over an entry whose kind it does not know.
    bool is_new_kind = code->form == FORM_CONCATENATED || code->form == FORM_TILE_IR;
    return !is_new_kind || version_reaches(chooser->level, code_form_level(code));
}

static const Code *driver_choice(Codes codes, const Chooser *chooser) {
    const Code *chosen = NULL;
    FOR_EACH (code, codes) {
        if (!can_take(chooser, code))
            continue;
        if (!chosen || driver_prefers(code->target, chosen->target, chooser->gpu))
            chosen = code;
    }
    return chosen;
}

// Of two equal targets, the driver may take either.
static bool is_a_best_choice(Codes codes, const Code *code, const Chooser *chooser) {
    if (!can_take(chooser, code))
        return false;
    return !driver_prefers(driver_choice(codes, chooser)->target, code->target, chooser->gpu);
}

bool compat_may_choose(Codes codes, size_t index, const Group *group) {
    const Code *code = &codes.items[index];
    Chooser chooser = chooser_of(group);
    if (!level_is_certain(group)) {
        // Assume the oldest driver that reads this code's form. A newer driver sees more entries,
        // and so can only be less likely to choose this one.
        chooser.level = version_newer(code_form_level(code), releases_all().items[0].version);
        chooser.gives_orin_desktop_cubins = true;
    }
    if (is_a_best_choice(codes, code, &chooser))
        return true;
    // NVIDIA does not promise that an Orin takes desktop cubins, so its choice without them counts
    // too.
    chooser.gives_orin_desktop_cubins = false;
    return is_a_best_choice(codes, code, &chooser);
}

// Judges a container in which nothing fits. The reason given is that of the highest target below
// the GPU, if there is such a target.
static Judgement judge_misfits(Codes codes, Capability gpu) {
    Judgement judgement = {.verdict = VERDICT_FAILS, .obstacle = OBSTACLE_NO_CODE};
    bool found_older = false;
    FOR_EACH (code, codes) {
        Misfit misfit = misfit_of(code->target, gpu);
        if (found_older && misfit == MISFIT_FOR_NEWER_GPUS)
            continue;
        if (found_older && target_compare(code->target, judgement.nearest) < 0)
            continue;
        judgement.nearest = code->target;
        judgement.misfit = misfit;
        found_older = misfit != MISFIT_FOR_NEWER_GPUS;
    }
    return judgement;
}

static Verdict verdict_of_running(Target target, Capability gpu) {
    if (target.kind == CODE_PTX)
        return VERDICT_JIT;
    if (capability_same_chip(target.cc, gpu))
        return VERDICT_NATIVE;
    return VERDICT_COMPATIBLE;
}

Judgement compat_judge(Codes codes, Version toolkit, const Group *group) {
    Chooser chooser = chooser_of(group);
    Chooser knowing_all = chooser;
    knowing_all.level = (Version){0};
    const Code *best = driver_choice(codes, &knowing_all);
    if (!best)
        return judge_misfits(codes, group->cc);
    // If the driver is too old to see any entry that fits, judge the best entry, so that the
    // obstacle names the form which hides that entry.
    const Code *chosen = driver_choice(codes, &chooser);
    if (!chosen)
        chosen = best;

    Judgement judgement = {
        .verdict = VERDICT_FAILS,
        .obstacle = obstacle_to(chosen, toolkit, group),
        .code = *chosen,
        .chosen = (size_t)(chosen - codes.items),
        .assumes_orin_takes_it = misfit_of(chosen->target, group->cc) == MISFIT_ORIN,
    };
    if (chosen != best)
        judgement.passed_over = *best;
    if (judgement.obstacle == OBSTACLE_NONE)
        judgement.verdict = verdict_of_running(chosen->target, group->cc);
    return judgement;
}

Judgement compat_judge_targets(Targets targets, Version toolkit, const Group *group) {
    return compat_judge(codes_built_by(targets, toolkit), toolkit, group);
}

static bool is_brought_along(Target plain, Targets targets) {
    if (plain.kind != CODE_PTX)
        return false;
    return targets_contain(targets, (Target){CODE_PTX, plain.cc, VARIANT_FAMILY}) ||
           targets_contain(targets, (Target){CODE_PTX, plain.cc, VARIANT_SPECIFIC});
}

bool targets_are_specialised(Targets targets) {
    FOR_EACH (target, targets)
        if (target->variant == VARIANT_PLAIN && !is_brought_along(*target, targets))
            return false;
    return targets.count > 0;
}

Codes codes_built_by(Targets targets, Version toolkit) {
    Codes codes = {0};
    FOR_EACH (target, targets)
        VEC_PUSH(codes, (Code){.target = *target, .ptx = release_ptx_of(toolkit)});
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
