#include "check/tally.h"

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

Anatomy anatomy_of(const CodeFile *file) {
    Anatomy anatomy = {.file = file};
    FOR_EACH (shape, file->shapes) {
        int majors = count_majors(shape_targets_as_built(file, shape));
        if (majors > anatomy.most_majors)
            anatomy.most_majors = majors;
        VEC_PUSH(anatomy.parts, (Part){shape, duty_of(file, shape), majors});
    }
    return anatomy;
}

bool anatomy_has_role(const Anatomy *anatomy, ContainerRole role) {
    FOR_EACH (part, anatomy->parts)
        if (part->shape->role == role)
            return true;
    return false;
}

Judgement shape_judge(const CodeFile *file, const Shape *shape, const Group *group) {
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

void tally_add_shape(Tally *tally, const CodeFile *file, const Shape *shape, const Group *group) {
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

Tally tally_duty(const Anatomy *anatomy, Duty duty, const Group *group) {
    Tally tally = {0};
    add_duty(&tally, anatomy, duty, group);
    return tally;
}

Tally tally_all(const Anatomy *anatomy, const Group *group) {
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

Tally tally_required(const Anatomy *anatomy, const Group *group) {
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
