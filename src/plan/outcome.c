#include "plan/outcome.h"

#include "model/toolkit.h"

enum { MOST_NAMED = 6 };

static const char *misfit_text(const Judgement *judgement) {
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
                       capability_text(gpu), misfit_text(judgement));
}

static void describe_obstacle(Outcome *outcome, Targets held, Version toolkit) {
    const Group *group = outcome->group;
    const Code *code = &outcome->judgement.code;
    const char *driver = group_describe_driver(group);
    switch (outcome->judgement.obstacle) {
    case OBSTACLE_NO_CODE:
        outcome->why = why_no_code(&outcome->judgement, held, group->cc);
        outcome->cuda_error = "no kernel image is available for execution on the device (209)";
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
                                   release_driver_to_start(toolkit));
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
    if (judgement.verdict <= VERDICT_JIT)
        outcome.why = served[judgement.verdict];
    else
        describe_obstacle(&outcome, held, toolkit);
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

static Diagnostic *report_failure(const Outcome *outcome, Severity severity, Diagnostics *diags) {
    const char *code = "unserved";
    const char *state = "not served";
    if (outcome->judgement.verdict == VERDICT_PARTIAL) {
        code = "partial";
        state = "served only in part";
    }
    const char *message =
        text_format("%s is %s: %s", group_describe(outcome->group), state, outcome->why);
    Diagnostic *entry;
    if (severity == SEVERITY_ERROR)
        entry = diag_error(diags, STATUS_UNSERVED, code, "%s", message);
    else
        entry = diag_warning(diags, code, "%s", message);
    if (outcome->cuda_error)
        entry->detail = text_format("it would see: %s", outcome->cuda_error);
    return entry;
}

void outcome_diagnose(const Outcome *outcome, const char *subject, Severity failure,
                      Diagnostics *diags) {
    Verdict verdict = outcome->judgement.verdict;
    if (verdict < VERDICT_JIT)
        return;
    Diagnostic *entry;
    if (verdict == VERDICT_JIT)
        entry = diag_warning(diags, "jit",
                             "%s has no ready cubin: the driver will compile %s at first start, "
                             "which can take minutes",
                             group_describe(outcome->group), outcome_served_by(outcome));
    else
        entry = report_failure(outcome, failure, diags);
    entry->place = subject;
    entry->fix = outcome->fix;
}

static void report_odd_pairing(const Outcome *outcome, Diagnostics *diags) {
    const Group *group = outcome->group;
    Target target = outcome->judgement.code.target;
    Version first = architecture_of(group->cc)->first;
    Version level = group_level(group);
    if (capability_compare(target.cc, group->cc) != 0 && capability_same_chip(target.cc, group->cc))
        diag_note(
            diags, "thor-renamed",
            "%s is sm_101 in CUDA 12 and sm_110 from 13.0; assumed that its JetPack matches %s",
            group_describe(group), target_name(target));
    if (version_known(level) && !architecture_of(group->cc)->tegra &&
        version_compare(level, first) < 0)
        diag_warning(diags, "driver-predates-gpu",
                     "%s is stated with %s, which is older than the GPU", group_describe(group),
                     group_describe_driver(group))
            ->fix = "check the driver that is stated for it";
}

static void report_assumed_driver(Strings groups, const char *assumed, Diagnostics *diags) {
    Diagnostic *note =
        diag_note(diags, "driver-assumed", "the driver of %s is not known; assumed %s",
                  strings_sentence(groups, "and", MOST_NAMED), assumed);
    note->fix = "state it with --driver, or with `driver:` (on a Jetson, `cuda:`) in the inventory";
}

static const char *driver_to_start(Version toolkit) {
    if (!version_known(toolkit))
        return "new enough for the toolkit";
    return text_format("%s, for CUDA %s", release_driver_to_start(toolkit), version_text(toolkit));
}

void outcomes_report_assumptions(Outcomes outcomes, Version toolkit, Diagnostics *diags) {
    Strings starting = {0};
    Strings compiling = {0};
    Version newest_ptx = {0};
    FOR_EACH (outcome, outcomes) {
        if (!outcome_runs(outcome))
            continue;
        report_odd_pairing(outcome, diags);
        if (!compat_driver_assumed(outcome->group, toolkit))
            continue;
        const Code *code = &outcome->judgement.code;
        if (code->target.kind == CODE_PTX && version_known(code->ptx)) {
            VEC_PUSH(compiling, outcome->group->name);
            newest_ptx = version_newer(newest_ptx, code->ptx);
        } else {
            VEC_PUSH(starting, outcome->group->name);
        }
    }
    if (starting.count)
        report_assumed_driver(starting, driver_to_start(toolkit), diags);
    if (compiling.count) {
        const char *assumed = text_format("%s, to read PTX %s", release_driver_to_read(newest_ptx),
                                          version_text(newest_ptx));
        report_assumed_driver(compiling, assumed, diags);
    }
}
