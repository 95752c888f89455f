#include "plan/outcome.h"

#include "model/toolkit.h"

enum { MOST_NAMED = 6 };

static const char *why_misfit(Target target, Capability gpu) {
    const char *name = target_name(target);
    if (target.variant == VARIANT_SPECIFIC)
        return text_format("%s is for %s alone", name, capability_text(target.cc));
    if (target.variant == VARIANT_FAMILY)
        return text_format("%s is for its own family alone", name);
    if (target.cc.major != gpu.major)
        return "a cubin never runs on another major version";
    return "Tegra GPUs share cubins with no others";
}

static const char *why_no_code(Targets held, Capability gpu) {
    const Target *nearest = NULL;
    FOR_EACH (target, held)
        if (capability_compare(target->cc, gpu) < 0)
            nearest = target;
    if (!held.count)
        return "there is no code that a driver can load";
    if (!nearest)
        return text_format("all of the code (%s) is for newer GPUs", targets_text(held));
    return text_format("no cubin or PTX in %s fits %s: %s", targets_text(held),
                       capability_text(gpu), why_misfit(*nearest, gpu));
}

static void describe_obstacle(Outcome *outcome, Targets held, Version toolkit) {
    const Group *group = outcome->group;
    const Code *code = &outcome->judgement.code;
    const char *driver = group_describe_driver(group);
    switch (outcome->judgement.obstacle) {
    case OBSTACLE_NO_CODE:
        outcome->why = why_no_code(held, group->cc);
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
    return outcome_describe(compat_judge(codes_built_by(targets, toolkit), toolkit, group), targets,
                            toolkit, group);
}

bool outcome_runs(const Outcome *outcome) {
    return outcome->judgement.verdict <= VERDICT_JIT;
}

const char *outcome_served_by(const Outcome *outcome) {
    return outcome_runs(outcome) ? target_name(outcome->judgement.code.target) : NULL;
}

void outcome_report(const Outcome *outcome, const char *subject, bool failure_allowed,
                    Diagnostics *diags) {
    Verdict verdict = outcome->judgement.verdict;
    const char *group = group_describe(outcome->group);
    Diagnostic *entry;
    if (verdict < VERDICT_JIT)
        return;
    if (verdict == VERDICT_JIT) {
        entry = diag_warning(diags, "jit",
                             "%s has no ready cubin: the driver will compile %s at first start, "
                             "which can take minutes",
                             group, outcome_served_by(outcome));
    } else {
        const char *code = verdict == VERDICT_PARTIAL ? "partial" : "unserved";
        const char *message = text_format(
            "%s is %s: %s", group,
            verdict == VERDICT_PARTIAL ? "served only in part" : "not served", outcome->why);
        entry = failure_allowed ? diag_warning(diags, code, "%s", message)
                                : diag_error(diags, STATUS_UNSERVED, code, "%s", message);
        entry->detail =
            outcome->cuda_error ? text_format("it would see: %s", outcome->cuda_error) : NULL;
    }
    entry->place = subject;
    entry->fix = outcome->fix;
}

static void report_odd_pairing(const Outcome *outcome, Diagnostics *diags) {
    const Group *group = outcome->group;
    Target target = outcome->judgement.code.target;
    Version first = architecture_of(group->cc)->first, level = group_level(group);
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

void outcomes_report_assumptions(Outcomes outcomes, Version toolkit, Diagnostics *diags) {
    Strings starting = {0}, compiling = {0};
    Version ptx = {0};
    FOR_EACH (outcome, outcomes) {
        if (!outcome_runs(outcome))
            continue;
        report_odd_pairing(outcome, diags);
        if (!compat_driver_assumed(outcome->group, toolkit))
            continue;
        const Code *code = &outcome->judgement.code;
        bool reads_ptx = code->target.kind == CODE_PTX && version_known(code->ptx);
        if (reads_ptx && version_compare(code->ptx, ptx) > 0)
            ptx = code->ptx;
        VEC_PUSH(*(reads_ptx ? &compiling : &starting), outcome->group->name);
    }
    const char *fix =
        "state it with --driver, or with `driver:` (on a Jetson, `cuda:`) in the inventory";
    if (starting.count)
        diag_note(diags, "driver-assumed", "the driver of %s is not known; assumed %s",
                  strings_sentence(starting, "and", MOST_NAMED),
                  version_known(toolkit)
                      ? text_format("%s, for CUDA %s", release_driver_to_start(toolkit),
                                    version_text(toolkit))
                      : "new enough for the toolkit")
            ->fix = fix;
    if (compiling.count)
        diag_note(diags, "driver-assumed",
                  "the driver of %s is not known; assumed %s, to read PTX %s",
                  strings_sentence(compiling, "and", MOST_NAMED), release_driver_to_read(ptx),
                  version_text(ptx))
            ->fix = fix;
}
