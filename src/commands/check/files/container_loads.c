#include "commands/check/files/container_loads.h"

// The targets include those that slimming took out, so that slimming changes no verdict.
static Targets shape_targets_as_built(const CodeFile *file, const Shape *shape) {
    return slimmed_targets_before(file->slimmed, codes_targets(shape->codes));
}

static Obligation obligation_of(const CodeFile *file, const Shape *shape, ContainerNeeds needs) {
    bool is_for_some_gpus =
        shape->role == ROLE_DATA || targets_are_specialised(shape_targets_as_built(file, shape));
    if (is_for_some_gpus && needs != NEEDS_EVERY)
        return MAY_FAIL;
    if (shape->role == ROLE_LINKED)
        return MUST_LOAD_OR_RELINK;
    if (shape->role == ROLE_RELOCATABLE)
        return MUST_BE_LINKED;
    return MUST_LOAD;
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

ContainerParts container_parts_of(const CodeFile *file, ContainerNeeds needs) {
    ContainerParts parts = {.file = file};
    FOR_EACH (shape, file->shapes) {
        int majors = count_majors(shape_targets_as_built(file, shape));
        if (majors > parts.most_majors)
            parts.most_majors = majors;
        VEC_PUSH(parts.list, (ContainerPart){shape, obligation_of(file, shape, needs), majors});
    }
    return parts;
}

bool parts_have_role(const ContainerParts *parts, ContainerRole role) {
    FOR_EACH (part, parts->list)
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

static void add_running(LoadCount *loads, Judgement judgement, size_t count) {
    if (!loads->running || judgement.verdict < loads->best.verdict)
        loads->best = judgement;
    if (!loads->running || runs_worse(&judgement, &loads->worst_running))
        loads->worst_running = judgement;
    loads->running += count;
}

static void add_failing(LoadCount *loads, Judgement judgement, const Shape *shape, size_t count) {
    if (!loads->failing || judgement.obstacle > loads->failure.obstacle) {
        loads->failure = judgement;
        loads->failing_shape = shape;
    }
    loads->failing += count;
}

static void count_shape(LoadCount *loads, const CodeFile *file, const Shape *shape,
                        const Group *group) {
    Judgement judgement = shape_judge(file, shape, group);
    if (judgement.verdict == VERDICT_FAILS)
        add_failing(loads, judgement, shape, shape->count);
    else
        add_running(loads, judgement, shape->count);
}

static void add_obligation(LoadCount *loads, const ContainerParts *parts, Obligation obligation,
                           const Group *group) {
    FOR_EACH (part, parts->list)
        if (part->obligation == obligation)
            count_shape(loads, parts->file, part->shape, group);
}

static LoadCount count_obligation(const ContainerParts *parts, Obligation obligation,
                                  const Group *group) {
    LoadCount loads = {0};
    add_obligation(&loads, parts, obligation, group);
    return loads;
}

LoadCount count_all_loads(const ContainerParts *parts, const Group *group) {
    LoadCount loads = {0};
    FOR_EACH (part, parts->list)
        count_shape(&loads, parts->file, part->shape, group);
    return loads;
}

// The driver links again the pieces that fit. The kernels of the others are then missing.
static void add_linked_again(LoadCount *loads, const LoadCount *pieces) {
    Judgement linked_again = pieces->worst_running;
    linked_again.verdict = VERDICT_JIT;
    add_running(loads, linked_again, pieces->running);
    if (pieces->failing)
        add_failing(loads, pieces->failure, pieces->failing_shape, pieces->failing);
}

// Where the pieces fail too, they tell better why: a linked container has lost their PTX.
static void add_as_linked(LoadCount *loads, const LoadCount *linked, const LoadCount *pieces) {
    const LoadCount *cause = pieces->failing ? pieces : linked;
    if (linked->running)
        add_running(loads, linked->worst_running, linked->running);
    if (linked->failing)
        add_failing(loads, cause->failure, cause->failing_shape, linked->failing);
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

static bool linker_takes_any(Targets piece, Targets links) {
    FOR_EACH (link, links)
        FOR_EACH (target, piece)
            if (linker_takes(*target, *link))
                return true;
    return false;
}

// A build may strip the cubins from the pieces once they are linked, as TensorFlow's does. Then the
// result of the link has the target of the PTX that is left, and no kernel is seen to be absent.
static bool was_stripped_after_link(const CodeFile *file, Targets piece, Targets links) {
    if (targets_of_kind(piece, CODE_CUBIN).count)
        return false;
    bool is_linked = false;
    FOR_EACH (shape, file->shapes) {
        if (shape->role != ROLE_LINKED)
            continue;
        is_linked |= linker_takes_any(piece, shape_targets_as_built(file, shape));
        FOR_EACH (kernel, shape->flawed_kernels)
            if (kernel->flaw == KERNEL_ABSENT && targets_contain(links, kernel->target))
                return false;
    }
    return is_linked;
}

// The linker only warns of an object that has no code for its target, and links without it. Where
// there is intermediate code, it may have taken that.
static bool is_left_out_of_link(const CodeFile *file, const ContainerPart *piece, Targets links) {
    if (piece->obligation != MUST_BE_LINKED || !links.count || file->unread_entries)
        return false;
    Targets held = shape_targets_as_built(file, piece->shape);
    return !linker_takes_any(held, links) && !was_stripped_after_link(file, held, links);
}

// False, and adds nothing, when the links that the group loads hold every piece.
static bool add_link_with_gaps(LoadCount *loads, const ContainerParts *parts, const Group *group) {
    Targets links = loaded_links(parts->file, group);
    size_t taken = 0;
    size_t failing_before = loads->failing;
    Judgement missing = {.verdict = VERDICT_FAILS, .obstacle = OBSTACLE_NO_CODE};
    FOR_EACH (part, parts->list) {
        if (is_left_out_of_link(parts->file, part, links))
            add_failing(loads, missing, part->shape, part->shape->count);
        else if (part->obligation == MUST_BE_LINKED)
            taken += part->shape->count;
    }
    if (loads->failing == failing_before)
        return false;
    if (!failing_before)
        loads->linked_without_it = links;
    loads->running += taken;
    return true;
}

static bool shape_fails(const CodeFile *file, const Shape *shape, const Group *group) {
    return shape_judge(file, shape, group).verdict == VERDICT_FAILS;
}

static bool loads_data_with_kernels(const CodeFile *file, uint64_t kernels, const Group *group) {
    FOR_EACH (shape, file->shapes)
        FOR_EACH (set, shape->kernel_sets)
            if (*set == kernels && shape->role == ROLE_DATA && !shape_fails(file, shape, group))
                return true;
    return false;
}

// A program that holds its kernels as data may hold them once for each GPU.
static bool has_alternative_that_loads(const CodeFile *file, const Shape *shape,
                                       const Group *group) {
    if (shape->role != ROLE_DATA || !shape_fails(file, shape, group))
        return false;
    FOR_EACH (set, shape->kernel_sets)
        if (!loads_data_with_kernels(file, *set, group))
            return false;
    return shape->kernel_sets.count > 0;
}

// An `a` or `f` container is launched where it fits, so the driver must be able to load it there.
static bool fits_but_cannot_load(const CodeFile *file, const Shape *shape, const Group *group) {
    Judgement judgement = shape_judge(file, shape, group);
    return shape->role != ROLE_DATA && judgement.obstacle > OBSTACLE_NO_CODE &&
           judgement.code.target.variant != VARIANT_PLAIN;
}

static bool is_required_on(const CodeFile *file, const ContainerPart *part, const Group *group) {
    if (part->obligation == MAY_FAIL)
        return fits_but_cannot_load(file, part->shape, group);
    return part->obligation == MUST_LOAD && !has_alternative_that_loads(file, part->shape, group);
}

LoadCount count_required_loads(const ContainerParts *parts, const Group *group) {
    LoadCount loads = {0};
    FOR_EACH (part, parts->list)
        if (is_required_on(parts->file, part, group))
            count_shape(&loads, parts->file, part->shape, group);
    if (!parts_have_role(parts, ROLE_LINKED)) {
        add_obligation(&loads, parts, MUST_BE_LINKED, group);
        return loads;
    }
    if (add_link_with_gaps(&loads, parts, group))
        return loads;
    LoadCount linked = count_obligation(parts, MUST_LOAD_OR_RELINK, group);
    LoadCount pieces = count_obligation(parts, MUST_BE_LINKED, group);
    if (linked.failing && pieces.running)
        add_linked_again(&loads, &pieces);
    else
        add_as_linked(&loads, &linked, &pieces);
    return loads;
}

LoadCount count_optional_loads(const ContainerParts *parts, const Group *group) {
    LoadCount loads = {0};
    FOR_EACH (part, parts->list)
        if (part->obligation == MAY_FAIL ||
            has_alternative_that_loads(parts->file, part->shape, group))
            count_shape(&loads, parts->file, part->shape, group);
    return loads;
}

LoadCount count_general_loads(const ContainerParts *parts, const Group *group) {
    LoadCount loads = {0};
    FOR_EACH (part, parts->list)
        if (part->majors == parts->most_majors)
            count_shape(&loads, parts->file, part->shape, group);
    return loads;
}

// A linked container holds every source file, so only its pieces tell which of them are lacking.
Strings sources_not_loaded(const CodeFile *file, const Group *group) {
    Strings sources = {0};
    FOR_EACH (shape, file->shapes)
        if (shape->role != ROLE_LINKED && shape_fails(file, shape, group))
            FOR_EACH (source, shape->sources)
                strings_add_unique(&sources, *source);
    return sources;
}
