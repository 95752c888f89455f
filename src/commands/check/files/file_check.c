#include "commands/check/files/file_check.h"

#include "base/arena.h"
#include "read/packages/library.h"

// With those that slimming took out, so that slimming changes no rule that goes by them all.
static Targets shape_targets_as_built(const CodeFile *file, const Shape *shape) {
    return slimmed_targets_before(file->slimmed, codes_targets(shape->codes));
}

static Duty duty_of(const CodeFile *file, const Shape *shape) {
    if (shape->role == ROLE_DATA || targets_are_specialised(shape_targets_as_built(file, shape)))
        return DUTY_OPTIONAL;
    if (shape->role == ROLE_LINKED)
        return DUTY_LINKED;
    if (shape->role == ROLE_RELOCATABLE)
        return DUTY_RELOCATABLE;
    return DUTY_ORDINARY;
}

static int count_majors(Targets targets) {
    int majors = 0;
    int last_major = 0;
    FOR_EACH (target, targets) {
        if (target->kind != CODE_CUBIN)
            continue;
        if (target->cc.major != last_major)
            majors++;
        last_major = target->cc.major;
    }
    return majors;
}

static Anatomy anatomy_of(const CodeFile *file) {
    Anatomy anatomy = {.file = file};
    FOR_EACH (shape, file->shapes) {
        int majors = count_majors(shape_targets_as_built(file, shape));
        if (majors > anatomy.most_majors)
            anatomy.most_majors = majors;
        VEC_PUSH(anatomy.parts, (Part){shape, duty_of(file, shape), majors});
    }
    return anatomy;
}

static bool anatomy_has_role(const Anatomy *anatomy, ContainerRole role) {
    FOR_EACH (part, anatomy->parts)
        if (part->shape->role == role)
            return true;
    return false;
}

static Judgement shape_judge(const CodeFile *file, const Shape *shape, const Group *group) {
    // A bare file has no runtime that would stop first, so it is the PTX that an old driver
    // refuses.
    if (file->is_bare) {
        Judgement alone = compat_judge(shape->codes, (Version){0}, group);
        if (alone.verdict == VERDICT_FAILS)
            return alone;
    }
    return compat_judge(shape->codes, file->toolkit, group);
}

// Of two with one verdict, the worse is the one that takes more for granted.
static bool runs_worse(const Judgement *judgement, const Judgement *other) {
    if (judgement->verdict != other->verdict)
        return judgement->verdict > other->verdict;
    if (judgement->assumes_orin_takes_it != other->assumes_orin_takes_it)
        return judgement->assumes_orin_takes_it;
    Version level = code_level_needed(&judgement->code);
    return version_compare(level, code_level_needed(&other->code)) > 0;
}

static void add_running(Tally *tally, Judgement judgement, size_t count) {
    if (!tally->running || judgement.verdict < tally->best.verdict)
        tally->best = judgement;
    if (!tally->running || runs_worse(&judgement, &tally->worst_running))
        tally->worst_running = judgement;
    tally->running += count;
}

static void add_failing(Tally *tally, Judgement judgement, const Shape *shape, size_t count) {
    if (!tally->failing || judgement.obstacle > tally->failure.obstacle) {
        tally->failure = judgement;
        tally->failing_shape = shape;
    }
    tally->failing += count;
}

static void tally_add_shape(Tally *tally, const CodeFile *file, const Shape *shape,
                            const Group *group) {
    Judgement judgement = shape_judge(file, shape, group);
    if (judgement.verdict == VERDICT_FAILS)
        add_failing(tally, judgement, shape, shape->count);
    else
        add_running(tally, judgement, shape->count);
}

static void add_duty(Tally *tally, const Anatomy *anatomy, Duty duty, const Group *group) {
    FOR_EACH (part, anatomy->parts)
        if (part->duty == duty)
            tally_add_shape(tally, anatomy->file, part->shape, group);
}

static Tally tally_duty(const Anatomy *anatomy, Duty duty, const Group *group) {
    Tally tally = {0};
    add_duty(&tally, anatomy, duty, group);
    return tally;
}

static Tally tally_all(const Anatomy *anatomy, const Group *group) {
    Tally tally = {0};
    FOR_EACH (part, anatomy->parts)
        tally_add_shape(&tally, anatomy->file, part->shape, group);
    return tally;
}

// The driver links again the pieces that fit. The kernels of the others are then missing.
static void add_linked_again(Tally *tally, const Tally *pieces) {
    Judgement linked_again = pieces->worst_running;
    linked_again.verdict = VERDICT_JIT;
    add_running(tally, linked_again, pieces->running);
    if (pieces->failing)
        add_failing(tally, pieces->failure, pieces->failing_shape, pieces->failing);
}

// Where the pieces fail too, they tell better why: a linked container has lost their PTX.
static void add_as_linked(Tally *tally, const Tally *linked, const Tally *pieces) {
    const Tally *cause = linked;
    if (pieces->failing)
        cause = pieces;
    if (linked->running)
        add_running(tally, linked->worst_running, linked->running);
    if (linked->failing)
        add_failing(tally, cause->failure, cause->failing_shape, linked->failing);
}

// The results of a device link that the group loads.
static Targets loaded_links(const CodeFile *file, const Group *group) {
    Targets loaded = {0};
    FOR_EACH (shape, file->shapes) {
        if (shape->role != ROLE_LINKED)
            continue;
        Judgement judgement = shape_judge(file, shape, group);
        if (judgement.verdict != VERDICT_FAILS)
            targets_add(&loaded, judgement.code.target);
    }
    Judgement empty = compat_judge_targets(file->empty_link_targets, file->toolkit, group);
    if (empty.verdict != VERDICT_FAILS)
        targets_add(&loaded, empty.code.target);
    return loaded;
}

// The linker asks less of a cubin than a driver does, such as an Orin's.
static bool linker_takes(Target piece, Target link) {
    if (piece.cc.major == link.cc.major && piece.cc.minor <= link.cc.minor)
        return true;
    return compat_target_fits(piece, link.cc);
}

// The linker only warns of an object that has no code for its target, and links without it. Where
// there is intermediate code, it may have taken that.
static bool is_left_out(const CodeFile *file, const Shape *piece, Targets links) {
    if (duty_of(file, piece) != DUTY_RELOCATABLE || !links.count || file->unread_entries)
        return false;
    Targets held = shape_targets_as_built(file, piece);
    FOR_EACH (link, links)
        FOR_EACH (target, held)
            if (linker_takes(*target, *link))
                return false;
    return true;
}

// False, and adds nothing, when the links that the group loads hold every piece.
static bool add_link_with_gaps(Tally *tally, const Anatomy *anatomy, const Group *group) {
    Targets links = loaded_links(anatomy->file, group);
    size_t taken = 0;
    size_t failing_before = tally->failing;
    Judgement missing = {.verdict = VERDICT_FAILS, .obstacle = OBSTACLE_NO_CODE};
    FOR_EACH (part, anatomy->parts) {
        if (is_left_out(anatomy->file, part->shape, links))
            add_failing(tally, missing, part->shape, part->shape->count);
        else if (part->duty == DUTY_RELOCATABLE)
            taken += part->shape->count;
    }
    if (tally->failing == failing_before)
        return false;
    if (!failing_before)
        tally->linked_without_it = links;
    tally->running += taken;
    return true;
}

// The containers that must all load.
static Tally tally_required(const Anatomy *anatomy, const Group *group) {
    Tally tally = tally_duty(anatomy, DUTY_ORDINARY, group);
    if (!anatomy_has_role(anatomy, ROLE_LINKED)) {
        add_duty(&tally, anatomy, DUTY_RELOCATABLE, group);
        return tally;
    }
    if (add_link_with_gaps(&tally, anatomy, group))
        return tally;
    Tally linked = tally_duty(anatomy, DUTY_LINKED, group);
    Tally pieces = tally_duty(anatomy, DUTY_RELOCATABLE, group);
    if (linked.failing && pieces.running)
        add_linked_again(&tally, &pieces);
    else
        add_as_linked(&tally, &linked, &pieces);
    return tally;
}

static bool fails(const CodeFile *file, const Shape *shape, const Group *group) {
    return shape_judge(file, shape, group).verdict == VERDICT_FAILS;
}

static void add_sources(Strings *sources, const Shape *shape) {
    FOR_EACH (source, shape->sources)
        strings_add_unique(sources, *source);
}

Strings sources_not_loaded(const CodeFile *file, const Group *group) {
    Strings sources = {0};
    FOR_EACH (shape, file->shapes)
        if (fails(file, shape, group))
            add_sources(&sources, shape);
    return sources;
}

// A linked container holds every source file, so only its pieces tell which of them are lacking.
Strings sources_required_in_vain(const CodeFile *file, const Group *group) {
    Strings sources = {0};
    FOR_EACH (shape, file->shapes) {
        Duty duty = duty_of(file, shape);
        if ((duty == DUTY_ORDINARY || duty == DUTY_RELOCATABLE) && fails(file, shape, group))
            add_sources(&sources, shape);
    }
    return sources;
}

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
    const KnownLibrary *library = library_find(anatomy->file->name);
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

// Only the targets and the sizes, without any outcome.
static FileCheck file_measure(const CodeFile *file, Fleet fleet) {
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

static void describe_shape(Buffer *key, const Shape *shape) {
    buffer_printf(key, "|%d %zu %d:", (int)shape->role, shape->count, shape->has_unknown_entries);
    FOR_EACH (code, shape->codes)
        buffer_printf(key, " %s %d.%d %d %d.%d", target_name(code->target), code->ptx.major,
                      code->ptx.minor, (int)code->form, code->tile_ir.major, code->tile_ir.minor);
}

// All that a verdict depends on. A slimmed file's record is its own, so it shares with no other.
static const char *key_of(const CodeFile *file, Fleet fleet, Features required) {
    Buffer key = {0};
    buffer_printf(&key, "%p %p %zu %d.%d %d %zu", (const void *)fleet.items,
                  (const void *)library_find(file->name), required.count, file->toolkit.major,
                  file->toolkit.minor, file->is_bare, file->unread_entries);
    FOR_EACH (shape, file->shapes)
        describe_shape(&key, shape);
    buffer_add(&key, targets_text(file->empty_link_targets));
    if (file->slimmed.count)
        buffer_add(&key, file->path);
    return buffer_text(&key);
}

// The text of the assumption is a constant.
static FileCheck *copy_verdicts(const FileCheck *check) {
    FileCheck *copy = arena_alloc(sizeof *copy);
    copy->assumption = check->assumption;
    FOR_EACH (group, check->assumed_for)
        VEC_PUSH(copy->assumed_for, *group);
    copy->outcomes.items = arena_array(check->outcomes.count, sizeof(Outcome));
    copy->outcomes.capacity = check->outcomes.count;
    FOR_EACH (outcome, check->outcomes) {
        Outcome kept = *outcome;
        kept.why = text_copy_optional(outcome->why);
        kept.cuda_error = text_copy_optional(outcome->cuda_error);
        kept.fix = text_copy_optional(outcome->fix);
        copy->outcomes.items[copy->outcomes.count++] = kept;
    }
    return copy;
}

FileCheck verdict_cache_check(VerdictCache *cache, const CodeFile *file, Fleet fleet,
                              Features required) {
    Arena *outer = arena_current();
    Arena *scratch = arena_mark();
    FileCheck measured = file_measure(file, fleet);
    const char *key = key_of(file, fleet, required);
    FileCheck *known = map_get(&cache->checks, key);
    if (!known) {
        FileCheck judged = file_check(file, fleet);
        file_check_require(&judged, required);
        arena_use(outer);
        known = copy_verdicts(&judged);
        map_set(&cache->checks, text_copy(key), known);
    }

    arena_use(outer);
    FileCheck check = *known;
    check.file = file;
    check.containers = measured.containers;
    check.bytes = measured.bytes;
    check.unneeded_bytes = measured.unneeded_bytes;
    FOR_EACH (target, measured.targets)
        VEC_PUSH(check.targets, *target);
    arena_release(scratch);
    return check;
}
