#include "core/plan/outcome.h"

#include "core/model/toolkit.h"

enum { MOST_GROUPS_ASSUMED = 6 };

#define NO_IMAGE "no kernel image is available for execution on the device (209)"

static const char *orin_level(void) {
    return version_text(driver_feature_level(DRIVER_GIVES_ORIN_DESKTOP_CUBINS));
}

static const char *misfit_text(const Judgement *judgement, Capability gpu) {
    Target nearest = judgement->nearest;
    switch (judgement->misfit) {
    case MISFIT_OTHER_CHIP:
        return text_format("%s is for %s alone", target_name(nearest), capability_text(nearest.cc));
    case MISFIT_OTHER_FAMILY:
        return text_format("%s is for its own family alone", target_name(nearest));
    case MISFIT_OTHER_MAJOR:
        return "a cubin never runs on another major version";
    case MISFIT_TEGRA:
        return "Tegra GPUs share cubins with no others";
    case MISFIT_ISOLATED:
        return text_format("NVIDIA does not promise that %s runs on %s", target_name(nearest),
                           capability_text(gpu));
    case MISFIT_ORIN:
        return text_format("before CUDA %s an Orin takes no desktop cubins; if it has that level "
                           "or a later one, state it with `cuda:`",
                           orin_level());
    case MISFIT_FOR_NEWER_GPUS:
    case MISFIT_NONE:
        break;
    }
    return NULL;
}

static const char *why_no_code(const Judgement *judgement, Targets held, Capability gpu) {
    if (judgement->misfit == MISFIT_NONE)
        return "there is no code that a driver can load";
    if (judgement->misfit == MISFIT_FOR_NEWER_GPUS)
        return text_format("all of the code (%s) is for newer GPUs", targets_text(held));
    return text_format("no cubin or PTX in %s fits %s: %s", targets_text(held),
                       capability_text(gpu), misfit_text(judgement, gpu));
}

// Completes "sm_90 is ...", and says how to build without it.
static const struct {
    const char *description;
    const char *cuda_error;
    const char *avoidance;
} FORMS[] = {
    [FORM_ZSTD] = {"compressed with zstd", "device kernel image is invalid (200)",
                   "build with --compress-mode=speed"},
    [FORM_CONCATENATED] = {"in a concatenated entry", NO_IMAGE, "build without --concat"},
    [FORM_TILE_IR] = {"Tile IR", NO_IMAGE, "give it a cubin"},
};

static const char *form_text(const Code *code) {
    return text_format("%s is %s, which needs CUDA level %s", target_name(code->target),
                       FORMS[code->form].description, version_text(code_form_level(code)));
}

static const char *form_fix(const Code *code) {
    return text_format("install %s, or %s", release_driver_of_level(code_form_level(code)),
                       FORMS[code->form].avoidance);
}

static void describe_obstacle(Outcome *outcome, Targets held, Version toolkit) {
    const Group *group = outcome->group;
    const Code *code = &outcome->judgement.code;
    const char *driver = group_describe_driver(group);
    switch (outcome->judgement.obstacle) {
    case OBSTACLE_NO_CODE:
        outcome->why = why_no_code(&outcome->judgement, held, group->cc);
        outcome->cuda_error = NO_IMAGE;
        break;
    case OBSTACLE_FORM_TOO_NEW:
        outcome->why = text_format("%s, and it has %s", form_text(code), driver);
        outcome->cuda_error = FORMS[code->form].cuda_error;
        outcome->fix = form_fix(code);
        break;
    case OBSTACLE_PTX_TOO_NEW:
        outcome->why = text_format("only %s fits, and its PTX %s is too new for %s",
                                   target_name(code->target), version_text(code->ptx), driver);
        outcome->cuda_error = "the provided PTX was compiled with an unsupported toolchain (222)";
        outcome->fix =
            text_format("give it a cubin, or install %s", release_driver_to_read(code->ptx));
        break;
    case OBSTACLE_DRIVER_TOO_OLD:
        outcome->why = text_format("%s is too old for CUDA %s", driver, version_text(toolkit));
        outcome->cuda_error = "CUDA driver version is insufficient for CUDA runtime version (35)";
        outcome->fix = text_format("install %s, or state `cuda:` for the group if a compatibility "
                                   "package raises its level",
                                   release_driver_in_place_of(group->driver, toolkit));
        break;
    case OBSTACLE_DRIVER_DROPPED_GPU:
        outcome->why = text_format("%s no longer supports %s GPUs", driver,
                                   architecture_of(group->cc)->generation);
        outcome->cuda_error = "no CUDA-capable device is detected (100)";
        outcome->fix = text_format(
            "keep these hosts on driver branch %d, or correct the driver that is stated",
            architecture_of(group->cc)->last_driver);
        break;
    case OBSTACLE_NONE:
        break;
    }
}

Outcome outcome_describe(Judgement judgement, Targets held, Version toolkit, const Group *group) {
    static const char *const served[] = {
        [VERDICT_NATIVE] = "its own cubin",
        [VERDICT_COMPATIBLE] = "a cubin of its family",
        [VERDICT_JIT] = "PTX, compiled at first start",
    };
    Outcome outcome = {.group = group, .judgement = judgement};
    outcome.is_past_toolkit = group_is_past_toolkit(group, toolkit);
    if (judgement.verdict <= VERDICT_JIT)
        outcome.why = served[judgement.verdict];
    else
        describe_obstacle(&outcome, held, toolkit);
    if (judgement.verdict == VERDICT_JIT && judgement.code.form == FORM_TILE_IR)
        outcome.why = "Tile IR, compiled at first start";
    bool form_is_to_blame = judgement.obstacle <= OBSTACLE_PTX_TOO_NEW;
    if (judgement.passed_over.form != FORM_CLASSIC && form_is_to_blame) {
        outcome.why = text_format("%s; %s", outcome.why, form_text(&judgement.passed_over));
        outcome.fix = form_fix(&judgement.passed_over);
    }
    return outcome;
}

Outcome outcome_of_targets(Targets targets, Version toolkit, const Group *group) {
    return outcome_describe(compat_judge_targets(targets, toolkit, group), targets, toolkit, group);
}

bool outcome_runs(const Outcome *outcome) {
    return outcome->judgement.verdict <= VERDICT_JIT;
}

const char *outcome_served_by(const Outcome *outcome) {
    if (!outcome_runs(outcome))
        return NULL;
    return target_name(outcome->judgement.code.target);
}

const char *verdict_finding_code(Verdict verdict) {
    if (verdict == VERDICT_FAILS)
        return "unserved";
    return verdict == VERDICT_PARTIAL ? "partial" : "jit";
}

static Diagnostic *report_unserved(const Outcome *outcome, const char *about, Diagnostics *diags) {
    Verdict verdict = outcome->judgement.verdict;
    const char *state = verdict == VERDICT_PARTIAL ? "served only in part" : "not served";
    Diagnostic *entry = diag_add_about(diags, verdict_finding_code(verdict), about, "%s is %s: %s",
                                       group_describe(outcome->group), state, outcome->why);
    if (outcome->cuda_error)
        entry->detail = text_format("it would see: %s", outcome->cuda_error);
    return entry;
}

static void report_orin_assumption(const Outcome *outcome, const char *subject,
                                   Diagnostics *diags) {
    Diagnostic *warning =
        diag_add(diags, "orin-assumed",
                 "assumed that %s runs %s, as PyTorch does from CUDA %s on; NVIDIA does not "
                 "promise it",
                 group_describe(outcome->group), outcome_served_by(outcome), orin_level());
    warning->place = subject;
    warning->fix = "give it a cubin of its own, sm_87";
}

void outcome_diagnose(const Outcome *outcome, const char *subject, const char *about,
                      Diagnostics *diags) {
    Verdict verdict = outcome->judgement.verdict;
    if (verdict == VERDICT_COMPATIBLE && outcome->judgement.assumes_orin_takes_it)
        report_orin_assumption(outcome, subject, diags);
    if (verdict < VERDICT_JIT)
        return;
    Diagnostic *entry;
    if (verdict == VERDICT_JIT)
        entry = diag_add_about(diags, "jit", outcome->is_past_toolkit ? "past-toolkit" : about,
                               "%s has no ready cubin: the driver will compile %s at first start, "
                               "which can take minutes",
                               group_describe(outcome->group), outcome_served_by(outcome));
    else
        entry = report_unserved(outcome, about, diags);
    entry->place = subject;
    entry->fix = outcome->fix;
}

void report_driver_older_than_gpu(const Group *group, Diagnostics *diags) {
    Version first = architecture_of(group->cc)->first;
    Version level = group_level(group);
    if (version_known(level) && !architecture_of(group->cc)->tegra &&
        version_compare(level, first) < 0)
        diag_add(diags, "driver-predates-gpu", "%s is stated with %s, which is older than the GPU",
                 group_describe(group), group_describe_driver(group))
            ->fix = "check the driver that is stated for it";
}

static void report_odd_pairing(const Outcome *outcome, Diagnostics *diags) {
    const Group *group = outcome->group;
    Target target = outcome->judgement.code.target;
    if (capability_compare(target.cc, group->cc) != 0 && capability_same_chip(target.cc, group->cc))
        diag_add(
            diags, "thor-renamed",
            "%s is sm_101 in CUDA 12 and sm_110 from 13.0; assumed that its JetPack matches %s",
            group_describe(group), target_name(target));
    report_driver_older_than_gpu(group, diags);
}

static void report_assumed_driver(Strings groups, const char *assumed, Diagnostics *diags) {
    Diagnostic *note =
        diag_add(diags, "driver-assumed", "the driver of %s is not known; assumed %s",
                 strings_sentence(groups, "and", MOST_GROUPS_ASSUMED), assumed);
    note->fix = "state it with --driver, or with `driver:` (on a Jetson, `cuda:`) in the inventory";
}

static const char *driver_to_start(Version toolkit) {
    if (!version_known(toolkit))
        return "new enough for the toolkit";
    return text_format("%s, for CUDA %s", release_driver_to_start(toolkit), version_text(toolkit));
}

static const char *driver_to_read(Version ptx) {
    return text_format("%s, to read PTX %s", release_driver_to_read(ptx), version_text(ptx));
}

static const char *driver_to_unpack(const Code *code) {
    return text_format("%s, since %s is %s", release_driver_of_level(code_form_level(code)),
                       target_name(code->target), FORMS[code->form].description);
}

// Whether the form of the code asks more of the driver than its runtime and its PTX do.
static bool form_sets_the_driver(const Code *code, Version toolkit) {
    Version level = code_form_level(code);
    if (version_compare(level, (Version){toolkit.major, 0}) <= 0)
        return false;
    return !version_known(code->ptx) ||
           version_compare(level, release_first_with_ptx(code->ptx)) > 0;
}

// The groups whose drivers are assumed for one reason, and the code that asks the most of them.
typedef struct {
    Strings groups;
    Code neediest;
} Assumption;

static void assume_for(Assumption *assumption, const Outcome *outcome) {
    const Code *code = &outcome->judgement.code;
    const Group *group = outcome->group;
    if (group->range && architecture_of(group->cc)->tegra)
        strings_add_unique(&assumption->groups,
                           text_format("the Jetsons of %s", group->range->name));
    else if (group->range)
        strings_add_unique(&assumption->groups, group->range->name);
    else
        VEC_PUSH(assumption->groups, group->name);
    if (version_compare(code_level_needed(code), code_level_needed(&assumption->neediest)) >= 0)
        assumption->neediest = *code;
}

void outcomes_report_assumptions(Outcomes outcomes, Version toolkit, Diagnostics *diags) {
    Assumption starting = {0};
    Assumption compiling = {0};
    Assumption unpacking = {0};
    FOR_EACH (outcome, outcomes) {
        if (!outcome_runs(outcome))
            continue;
        report_odd_pairing(outcome, diags);
        const Code *code = &outcome->judgement.code;
        if (!compat_driver_assumed(outcome->group, version_newer(toolkit, code_form_level(code))))
            continue;
        // A driver that runs a GPU newer than the toolkit also reads the toolkit's PTX.
        bool must_read_ptx = code->target.kind == CODE_PTX && !outcome->is_past_toolkit;
        if (form_sets_the_driver(code, toolkit))
            assume_for(&unpacking, outcome);
        else if (must_read_ptx && version_known(code->ptx))
            assume_for(&compiling, outcome);
        else
            assume_for(&starting, outcome);
    }
    if (starting.groups.count)
        report_assumed_driver(starting.groups, driver_to_start(toolkit), diags);
    if (compiling.groups.count)
        report_assumed_driver(compiling.groups, driver_to_read(compiling.neediest.ptx), diags);
    if (unpacking.groups.count)
        report_assumed_driver(unpacking.groups, driver_to_unpack(&unpacking.neediest), diags);
}
