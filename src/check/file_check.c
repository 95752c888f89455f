#include "check/file_check.h"

#include "check/tally.h"

// A file with this many containers, which no GPU could all load, is a library of alternatives.
// A program in which two sub-builds went wrong is far smaller.
enum { LIBRARY_CONTAINERS = 64, GENERAL_MAJORS = 3 };

static bool picks_code_at_run_time(const Anatomy *anatomy) {
    size_t containers = 0;
    FOR_EACH (part, anatomy->parts)
        if (part->duty == DUTY_ORDINARY)
            containers += part->shape->count;
    if (containers < LIBRARY_CONTAINERS)
        return false;
    FOR_EACH (part, anatomy->parts) {
        FOR_EACH (code, part->shape->codes) {
            Group gpu = {.cc = code->target.cc};
            if (!tally_duty(anatomy, DUTY_ORDINARY, &gpu).failing)
                return false;
        }
    }
    return true;
}

static int count_majors(const Shape *shape) {
    int majors = 0;
    int last_major = 0;
    FOR_EACH (code, shape->codes) {
        Target target = code->target;
        if (target.kind != CODE_CUBIN || target.variant != VARIANT_PLAIN)
            continue;
        if (target.cc.major != last_major)
            majors++;
        last_major = target.cc.major;
    }
    return majors;
}

// The commonest shape with cubins for several generations: the code that every call passes through.
static const Shape *general_code(const Anatomy *anatomy) {
    const Shape *general = NULL;
    FOR_EACH (part, anatomy->parts) {
        if (part->duty != DUTY_ORDINARY || count_majors(part->shape) < GENERAL_MAJORS)
            continue;
        if (!general || part->shape->count > general->count)
            general = part->shape;
    }
    return general;
}

static bool any_fits(Targets targets, Capability gpu) {
    FOR_EACH (target, targets)
        if (compat_target_fits(*target, gpu))
            return true;
    return false;
}

// It speaks of the whole file where nothing in it fits, and else of the container that fails.
static Outcome describe_failure(const FileCheck *check, const Tally *tally, const Group *group) {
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

static Outcome judge_library(FileCheck *check, const Anatomy *anatomy, const Group *group) {
    const Shape *general = general_code(anatomy);
    Tally tally = {0};
    if (general)
        tally_add_shape(&tally, check->file, general, group);
    else
        tally = tally_all(anatomy, group);
    check->assumption =
        "no GPU could load all of its containers, so it is taken to pick code at run time";
    return best_of(check, &tally, group);
}

static const char *assumption_about_optional(const Anatomy *anatomy) {
    if (anatomy_has_role(anatomy, ROLE_DATA))
        return "its code lies outside the usual sections, so it is taken to pick code at run time";
    return "its containers of only a or f code are taken to be used only where they fit";
}

static Outcome judge_program(FileCheck *check, const Anatomy *anatomy, const Group *group) {
    Tally required = tally_required(anatomy, group);
    Tally optional = tally_duty(anatomy, DUTY_OPTIONAL, group);
    if (optional.failing && (required.running || optional.running))
        check->assumption = assumption_about_optional(anatomy);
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

static FileCheck measure(const CodeFile *file, Fleet fleet) {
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

FileCheck file_check(const CodeFile *file, Fleet fleet) {
    FileCheck check = measure(file, fleet);
    Anatomy anatomy = anatomy_of(file);
    bool is_library = picks_code_at_run_time(&anatomy);
    FOR_EACH (group, fleet) {
        Outcome outcome;
        if (is_library)
            outcome = judge_library(&check, &anatomy, group);
        else
            outcome = judge_program(&check, &anatomy, group);
        VEC_PUSH(check.outcomes, outcome);
    }
    return check;
}
