#include "check/file_check.h"

#include "check/tally.h"
#include "model/library.h"

#define PICKS_AT_RUN_TIME                                                                          \
    "no GPU could load all of its containers, so it is taken to pick code at run time"

// Code with cubins for this many generations is not what a sub-build that went wrong leaves.
enum { GENERAL_MAJORS = 3 };

// The code that spans the most generations is what every call passes through.
static Tally tally_general(const Anatomy *anatomy, const Group *group) {
    Tally tally = {0};
    FOR_EACH (part, anatomy->parts)
        if (part->majors == anatomy->most_majors)
            tally_add_shape(&tally, anatomy->file, part->shape, group);
    return tally;
}

// A program that is linked with a static cuBLAS looks like this: it has general code, and beside it
// containers that no one GPU could all load.
static bool seems_to_pick(const Anatomy *anatomy, Targets targets) {
    if (anatomy->most_majors < GENERAL_MAJORS)
        return false;
    FOR_EACH (target, targets) {
        Group gpu = {.cc = target->cc};
        if (!tally_duty(anatomy, DUTY_ORDINARY, &gpu).failing)
            return false;
    }
    return true;
}

static LibraryNeeds needs_of(const Anatomy *anatomy, Targets targets) {
    const KnownLibrary *library = library_find(anatomy->file->path);
    if (library)
        return library->needs;
    if (seems_to_pick(anatomy, targets))
        return NEEDS_GENERAL;
    return NEEDS_ALL;
}

static Outcome fail_for(const Group *group, const char *why) {
    Judgement judgement = {.verdict = VERDICT_FAILS, .obstacle = OBSTACLE_NO_CODE};
    return (Outcome){.group = group, .judgement = judgement, .why = why};
}

static bool any_fits(Targets targets, Capability gpu) {
    FOR_EACH (target, targets)
        if (compat_target_fits(*target, gpu))
            return true;
    return false;
}

// The driver loads the result of the link, in which it then misses the kernels of a piece.
static Outcome describe_left_out(const Tally *tally, const Group *group) {
    const char *links = targets_text(tally->linked_without_it);
    const char *held = targets_text(codes_targets(tally->failing_shape->codes));
    Outcome outcome = fail_for(
        group, text_format("the device link was for %s, and so left out code that is for %s", links,
                           held));
    outcome.cuda_error = "named symbol not found (500)";
    return outcome;
}

// It speaks of the whole file where nothing in it fits, and else of the container that fails.
static Outcome describe_failure(const FileCheck *check, const Tally *tally, const Group *group) {
    if (tally->linked_without_it.count)
        return describe_left_out(tally, group);
    Version toolkit = check->file->toolkit;
    Targets held = check->targets;
    if (tally->failing_shape && (tally->running || any_fits(held, group->cc)))
        held = codes_targets(tally->failing_shape->codes);
    Judgement failure = tally->failure;
    if (failure.obstacle == OBSTACLE_NO_CODE)
        failure = compat_judge_targets(held, toolkit, group);
    Outcome outcome = outcome_describe(failure, held, toolkit, group);
    if (!held.count && check->file->unread_entries)
        outcome.why =
            "it holds only intermediate code, such as LTO IR, which needs a device link first";
    return outcome;
}

// For alternatives, of which one that runs is enough.
static Outcome best_of(const FileCheck *check, const Tally *tally, const Group *group) {
    if (!tally->running)
        return describe_failure(check, tally, group);
    return outcome_describe(tally->best, check->targets, check->file->toolkit, group);
}

static void assume(FileCheck *check, const char *assumption, const Group *group) {
    check->assumption = assumption;
    VEC_PUSH(check->assumed_for, group);
}

static Outcome judge_picker(FileCheck *check, const Anatomy *anatomy, LibraryNeeds needs,
                            const Group *group) {
    if (needs == NEEDS_GENERAL) {
        Tally general = tally_general(anatomy, group);
        if (!general.running)
            return describe_failure(check, &general, group);
        if (general.best.verdict == VERDICT_JIT) {
            assume(check, PICKS_AT_RUN_TIME, group);
            return best_of(check, &general, group);
        }
    }
    Tally all = tally_all(anatomy, group);
    if (all.running && all.failing)
        assume(check, PICKS_AT_RUN_TIME, group);
    return best_of(check, &all, group);
}

static const char *assumption_about_optional(const Anatomy *anatomy) {
    if (anatomy_has_role(anatomy, ROLE_DATA))
        return "its code outside the usual sections is taken to be used only where it fits";
    return "its containers of only a or f code are taken to be used only where they fit";
}

static Outcome judge_program(FileCheck *check, const Anatomy *anatomy, const Group *group) {
    Tally required = tally_required(anatomy, group);
    Tally optional = tally_duty(anatomy, DUTY_OPTIONAL, group);
    bool is_served = !required.failing && (required.running || optional.running);
    if (is_served && optional.failing)
        assume(check, assumption_about_optional(anatomy), group);
    if (!required.running && !required.failing)
        return best_of(check, &optional, group);
    if (!required.failing)
        return outcome_describe(required.worst_running, check->targets, check->file->toolkit,
                                group);

    required.running += optional.running;
    Outcome outcome = describe_failure(check, &required, group);
    if (required.running) {
        outcome.judgement.verdict = VERDICT_PARTIAL;
        outcome.why =
            text_format("%zu of %zu containers (about one for each source file) will not load: %s",
                        required.failing, required.failing + required.running, outcome.why);
    }
    return outcome;
}

static uint64_t unneeded_bytes(const CodeFile *file, const Shape *shape, Fleet fleet) {
    Targets used = {0};
    FOR_EACH (group, fleet) {
        Judgement judgement = shape_judge(file, shape, group);
        if (judgement.obstacle != OBSTACLE_NO_CODE)
            targets_add(&used, judgement.code.target);
    }
    uint64_t bytes = 0;
    FOR_EACH (code, shape->codes)
        if (!targets_contain(used, code->target))
            bytes += code->size;
    return bytes;
}

FileCheck file_measure(const CodeFile *file, Fleet fleet) {
    FileCheck check = {.file = file};
    FOR_EACH (shape, file->shapes) {
        check.containers += shape->count;
        check.unneeded_bytes += unneeded_bytes(file, shape, fleet);
        FOR_EACH (code, shape->codes) {
            targets_add(&check.targets, code->target);
            check.bytes += code->size;
        }
    }
    return check;
}

// What is left of a slimmed file may look like a whole one, so its record decides.
static Outcome judge_slimmed(const FileCheck *check, const Group *group, Target lost) {
    const char *why =
        text_format("the file was slimmed for other GPUs, and lost its %s code", target_name(lost));
    Outcome outcome = fail_for(group, why);
    outcome.cuda_error = outcome_of_targets(check->targets, (Version){0}, group).cuda_error;
    return outcome;
}

FileCheck file_check(const CodeFile *file, Fleet fleet) {
    FileCheck check = file_measure(file, fleet);
    Anatomy anatomy = anatomy_of(file);
    LibraryNeeds needs = needs_of(&anatomy, check.targets);
    FOR_EACH (group, fleet) {
        Outcome outcome;
        Target lost;
        if (slimmed_lost_code(file->slimmed, group->cc, &lost))
            outcome = judge_slimmed(&check, group, lost);
        else if (needs == NEEDS_ALL)
            outcome = judge_program(&check, &anatomy, group);
        else
            outcome = judge_picker(&check, &anatomy, needs, group);
        VEC_PUSH(check.outcomes, outcome);
    }
    return check;
}

// A project may build only one of its source files for the target that has the feature.
static bool loads_code_with(const CodeFile *file, const Feature *feature, const Group *group) {
    Features one = {0};
    VEC_PUSH(one, *feature);
    FOR_EACH (shape, file->shapes) {
        Judgement judgement = shape_judge(file, shape, group);
        if (judgement.verdict != VERDICT_FAILS &&
            !features_lacking(one, judgement.code.target, file->toolkit))
            return true;
    }
    return false;
}

void file_check_require(FileCheck *check, Features required) {
    FOR_EACH (outcome, check->outcomes) {
        FOR_EACH (feature, required) {
            if (!outcome_runs(outcome) || loads_code_with(check->file, feature, outcome->group))
                continue;
            const char *why =
                text_format("it loads %s, which lacks the required feature %s: that needs %s",
                            outcome_served_by(outcome), feature->name, feature_needs(feature));
            *outcome = fail_for(outcome->group, why);
        }
    }
}
