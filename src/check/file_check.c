#include "check/file_check.h"

#include "model/toolkit.h"

// A file with this many containers, which no GPU could all load, is a library of alternatives.
// A program in which two sub-builds went wrong is far smaller.
enum { LIBRARY_CONTAINERS = 64, GENERAL_MAJORS = 3 };

typedef bool (*ShapeFilter)(const Shape *shape);

// The verdicts of some of a file's containers for one group.
typedef struct {
    size_t running, failing;
    Judgement best, worst_running, failure;
    const Shape *failing_shape;
} Tally;

static Judgement judge_shape(const CodeFile *file, const Shape *shape, const Group *group) {
    // Without a runtime to stop first, it is the PTX that an old driver refuses.
    Judgement alone = compat_judge(shape->codes, (Version){0}, group);
    return file->is_bare && alone.verdict == VERDICT_FAILS
               ? alone
               : compat_judge(shape->codes, file->toolkit, group);
}

static bool is_specialised(const Shape *shape) {
    FOR_EACH (code, shape->codes) {
        // -arch=sm_90a adds plain PTX, which newer GPUs can use, but no plain cubin.
        bool beside_suffixed = false;
        FOR_EACH (other, shape->codes)
            beside_suffixed |= other->target.variant != VARIANT_PLAIN &&
                               capability_compare(other->target.cc, code->target.cc) == 0;
        if (code->target.variant == VARIANT_PLAIN &&
            !(code->target.kind == CODE_PTX && beside_suffixed))
            return false;
    }
    return shape->codes.count > 0;
}

static bool is_any(const Shape *shape) {
    return shape != NULL;
}
static bool is_ordinary(const Shape *shape) {
    return shape->role == ROLE_LOADED && !is_specialised(shape);
}
static bool is_linked(const Shape *shape) {
    return shape->role == ROLE_LINKED && !is_specialised(shape);
}
static bool is_relocatable(const Shape *shape) {
    return shape->role == ROLE_RELOCATABLE && !is_specialised(shape);
}
static bool is_optional(const Shape *shape) {
    return shape->role == ROLE_DATA || is_specialised(shape);
}

static void tally_add(Tally *tally, Judgement judgement, const Shape *shape, size_t count) {
    if (judgement.verdict == VERDICT_FAILS) {
        if (!tally->failing || judgement.obstacle > tally->failure.obstacle) {
            tally->failure = judgement;
            tally->failing_shape = shape;
        }
        tally->failing += count;
        return;
    }
    if (!tally->running || judgement.verdict < tally->best.verdict)
        tally->best = judgement;
    if (!tally->running || judgement.verdict > tally->worst_running.verdict)
        tally->worst_running = judgement;
    tally->running += count;
}

static Tally tally_of(const CodeFile *file, ShapeFilter wanted, const Group *group) {
    Tally tally = {0};
    FOR_EACH (shape, file->shapes)
        if (wanted(shape))
            tally_add(&tally, judge_shape(file, shape, group), shape, shape->count);
    return tally;
}

static bool has_role(const CodeFile *file, ContainerRole role) {
    FOR_EACH (shape, file->shapes)
        if (shape->role == role)
            return true;
    return false;
}

// The containers that must all load. Where a device-linked cubin does not fit, the driver links
// again those pieces of relocatable code that do; the kernels of the others are then missing.
static Tally tally_required(const CodeFile *file, const Group *group) {
    Tally tally = tally_of(file, is_ordinary, group);
    Tally linked = tally_of(file, is_linked, group), pieces = tally_of(file, is_relocatable, group);
    if (!has_role(file, ROLE_LINKED)) {
        FOR_EACH (shape, file->shapes)
            if (is_relocatable(shape))
                tally_add(&tally, judge_shape(file, shape, group), shape, shape->count);
    } else if (linked.failing && pieces.running) {
        pieces.worst_running.verdict = VERDICT_JIT;
        tally_add(&tally, pieces.worst_running, NULL, pieces.running);
        if (pieces.failing)
            tally_add(&tally, pieces.failure, pieces.failing_shape, pieces.failing);
    } else {
        const Tally *cause = pieces.failing ? &pieces : &linked;
        if (linked.running)
            tally_add(&tally, linked.worst_running, NULL, linked.running);
        if (linked.failing)
            tally_add(&tally, cause->failure, cause->failing_shape, linked.failing);
    }
    return tally;
}

static bool picks_code_at_run_time(const CodeFile *file) {
    size_t containers = 0;
    FOR_EACH (shape, file->shapes)
        containers += is_ordinary(shape) ? shape->count : 0;
    if (containers < LIBRARY_CONTAINERS)
        return false;
    FOR_EACH (shape, file->shapes) {
        FOR_EACH (code, shape->codes) {
            Group gpu = {.cc = code->target.cc};
            if (!tally_of(file, is_ordinary, &gpu).failing)
                return false;
        }
    }
    return true;
}

// The commonest shape with cubins for several generations: the code that every call passes through.
static const Shape *general_code(const CodeFile *file) {
    const Shape *general = NULL;
    FOR_EACH (shape, file->shapes) {
        int majors = 0, last = 0;
        FOR_EACH (code, shape->codes) {
            if (code->target.kind == CODE_CUBIN && code->target.variant == VARIANT_PLAIN) {
                majors += code->target.cc.major != last;
                last = code->target.cc.major;
            }
        }
        if (majors >= GENERAL_MAJORS && is_ordinary(shape) &&
            (!general || shape->count > general->count))
            general = shape;
    }
    return general;
}

static Outcome describe_failure(const FileCheck *check, const Tally *tally, const Group *group) {
    Targets held = tally->failing_shape && tally->running
                       ? codes_targets(tally->failing_shape->codes)
                       : check->targets;
    bool some_fit = false;
    FOR_EACH (target, held)
        some_fit |= compat_target_fits(*target, group->cc);
    if (some_fit && tally->failing_shape)
        held = codes_targets(tally->failing_shape->codes);
    Outcome outcome = outcome_describe(tally->failure, held, check->file->toolkit, group);
    if (!held.count && check->file->unread_entries)
        outcome.why =
            "it holds only intermediate code, such as LTO IR, which needs a device link first";
    return outcome;
}

// For alternatives, of which one that runs is enough.
static Outcome best_of(const FileCheck *check, Tally tally, const Group *group) {
    return tally.running ? outcome_describe(tally.best, check->targets, check->file->toolkit, group)
                         : describe_failure(check, &tally, group);
}

static Outcome judge_library(FileCheck *check, const Group *group) {
    const Shape *general = general_code(check->file);
    Tally tally = {0};
    check->assumption =
        "no GPU could load all of its containers, so it is taken to pick code at run time";
    if (!general)
        return best_of(check, tally_of(check->file, is_any, group), group);
    tally_add(&tally, judge_shape(check->file, general, group), general, general->count);
    return best_of(check, tally, group);
}

static Outcome judge_program(FileCheck *check, const Group *group) {
    const CodeFile *file = check->file;
    Tally required = tally_required(file, group), optional = tally_of(file, is_optional, group);
    if (optional.failing && (required.running || optional.running))
        check->assumption =
            has_role(file, ROLE_DATA)
                ? "its code lies outside the usual sections, so it is taken to pick code at run "
                  "time"
                : "its containers of only a or f code are taken to be used only where they fit";
    if (!required.running && !required.failing)
        return best_of(check, optional, group);
    if (!required.failing)
        return outcome_describe(required.worst_running, check->targets, file->toolkit, group);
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
    uint64_t bytes = 0;
    FOR_EACH (group, fleet) {
        Judgement judgement = judge_shape(file, shape, group);
        if (judgement.obstacle != OBSTACLE_NO_CODE)
            targets_add(&used, judgement.code.target);
    }
    FOR_EACH (code, shape->codes)
        bytes += targets_contain(used, code->target) ? 0 : code->size;
    return bytes;
}

FileCheck file_check(const CodeFile *file, Fleet fleet) {
    FileCheck check = {.file = file};
    FOR_EACH (shape, file->shapes) {
        check.containers += shape->count;
        check.unneeded_bytes += unneeded_bytes(file, shape, fleet);
        FOR_EACH (code, shape->codes) {
            targets_add(&check.targets, code->target);
            check.bytes += code->size;
        }
    }
    bool is_library = picks_code_at_run_time(file);
    FOR_EACH (group, fleet) {
        Outcome outcome = is_library ? judge_library(&check, group) : judge_program(&check, group);
        VEC_PUSH(check.outcomes, outcome);
    }
    return check;
}
