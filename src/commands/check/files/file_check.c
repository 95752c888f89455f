#include "commands/check/files/file_check.h"

#include "base/arena.h"
#include "commands/check/files/container_loads.h"
#include "core/names/catalogue.h"

#include <inttypes.h>

#define PICKS_AT_RUN_TIME "it is known to pick its code at run time"

Outcome outcome_without_code(const Group *group, const char *why) {
    Judgement judgement = {.verdict = VERDICT_FAILS, .obstacle = OBSTACLE_NO_CODE};
    return (Outcome){.group = group, .judgement = judgement, .why = why};
}

static bool any_target_fits(Targets targets, Capability gpu) {
    FOR_EACH (target, targets)
        if (compat_target_fits(*target, gpu))
            return true;
    return false;
}

// The driver loads the result of the link, in which it then misses the kernels of a piece.
static Outcome describe_left_out(const LoadCount *loads, const Group *group) {
    const char *links = targets_text(loads->linked_without_it);
    const char *held = targets_text(codes_targets(loads->failing_shape->codes));
    Outcome outcome = outcome_without_code(
        group, text_format("the device link was for %s, and so left out code that is for %s", links,
                           held));
    outcome.cuda_error = "named symbol not found (500)";
    return outcome;
}

// It speaks of the whole file where nothing in it fits, and else of the container that fails.
static Outcome describe_load_failure(const FileCheck *check, const LoadCount *loads,
                                     const Group *group) {
    if (loads->linked_without_it.count)
        return describe_left_out(loads, group);
    Version toolkit = check->file->toolkit;
    Targets held = check->targets;
    if (loads->failing_shape && (loads->running || any_target_fits(held, group->cc)))
        held = codes_targets(loads->failing_shape->codes);
    Judgement failure = loads->failure;
    if (failure.obstacle == OBSTACLE_NO_CODE)
        failure = compat_judge_targets(held, toolkit, group);
    Outcome outcome = outcome_describe(failure, held, toolkit, group);
    if (!held.count && check->file->unread_entries)
        outcome.why =
            "it holds only intermediate code, such as LTO IR, which needs a device link first";
    else if (failure.obstacle == OBSTACLE_NO_CODE && check->file->unread_entries)
        outcome.why = text_format("%s; it also holds intermediate code, such as LTO IR, which "
                                  "counts only after a device link",
                                  outcome.why);
    return outcome;
}

// For alternatives, of which one that runs is enough.
static Outcome best_outcome_of(const FileCheck *check, const LoadCount *loads, const Group *group) {
    if (!loads->running)
        return describe_load_failure(check, loads, group);
    return outcome_describe(loads->best, check->targets, check->file->toolkit, group);
}

static void assume_unused(FileCheck *check, const char *assumption, const Group *group) {
    check->assumption = assumption;
    VEC_PUSH(check->assumed_for, group);
}

static Outcome judge_picker(FileCheck *check, const ContainerParts *parts, ContainerNeeds needs,
                            const Group *group) {
    if (needs == NEEDS_GENERAL) {
        LoadCount general = count_general_loads(parts, group);
        if (!general.running)
            return describe_load_failure(check, &general, group);
        if (general.best.verdict == VERDICT_JIT) {
            assume_unused(check, PICKS_AT_RUN_TIME, group);
            return best_outcome_of(check, &general, group);
        }
    }
    LoadCount all = count_all_loads(parts, group);
    if (all.running && all.failing)
        assume_unused(check, PICKS_AT_RUN_TIME, group);
    return best_outcome_of(check, &all, group);
}

static const char *assumption_about_optional(const ContainerParts *parts) {
    if (parts_have_role(parts, ROLE_DATA))
        return "its code outside the usual sections is taken to be used only where it fits";
    return "its containers of only a or f code are taken to be used only where they fit";
}

static Outcome judge_program(FileCheck *check, const ContainerParts *parts, const Group *group) {
    LoadCount required = count_required_loads(parts, group);
    LoadCount optional = count_optional_loads(parts, group);
    bool is_served = !required.failing && (required.running || optional.running);
    if (is_served && optional.failing)
        assume_unused(check, assumption_about_optional(parts), group);
    if (!required.running && !required.failing)
        return best_outcome_of(check, &optional, group);
    if (!required.failing)
        return outcome_describe(required.worst_running, check->targets, check->file->toolkit,
                                group);

    required.running += optional.running;
    Outcome outcome = describe_load_failure(check, &required, group);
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
    Outcome outcome = outcome_without_code(group, why);
    outcome.cuda_error = outcome_of_targets(check->targets, (Version){0}, group).cuda_error;
    return outcome;
}

const char *processor_of_file(const CodeFile *file) {
    if (file->cpu == CPU_UNKNOWN)
        return NULL;
    return file->cpu == CPU_AARCH64 ? "arm64" : "amd64";
}

const char *processor_missed(const CodeFile *file, const Group *group) {
    if (!processor_of_file(file))
        return NULL;
    Arena *scratch = arena_mark();
    const char *wanted = product_line_of(group).processor;
    arena_release(scratch);
    return text_equal(wanted, processor_of_file(file)) ? NULL : wanted;
}

static Outcome judge_other_processor(const CodeFile *file, const Group *group) {
    const char *why = text_format("it is for %s processors, and that GPU's machines are %s",
                                  processor_of_file(file), processor_missed(file, group));
    return outcome_without_code(group, why);
}

static FileCheck judge_file(const CodeFile *file, Fleet fleet, ContainerNeeds needs) {
    FileCheck check = file_measure(file, fleet);
    ContainerParts parts = container_parts_of(file, needs);
    FOR_EACH (group, fleet) {
        Outcome outcome;
        Target lost;
        if (processor_missed(file, group))
            outcome = judge_other_processor(file, group);
        else if (slimmed_lost_code(file->slimmed, group->cc, &lost))
            outcome = judge_slimmed(&check, group, lost);
        else if (needs == NEEDS_EVERY || needs == NEEDS_PLAIN)
            outcome = judge_program(&check, &parts, group);
        else
            outcome = judge_picker(&check, &parts, needs, group);
        VEC_PUSH(check.outcomes, outcome);
    }
    return check;
}

FileCheck file_check(const CodeFile *file, Fleet fleet) {
    const KnownLibrary *library = library_find(file->name);
    return judge_file(file, fleet, library ? library->needs : NEEDS_PLAIN);
}

// A cubin has only the features of the virtual architecture that it was compiled from.
static Target target_as_compiled(const Shape *shape, Target loaded) {
    Capability from = shape_virtual_architecture(shape, loaded);
    if (capability_compare(from, loaded.cc) == 0)
        return loaded;
    return (Target){CODE_PTX, from, VARIANT_PLAIN};
}

// Says what the group loads, and from what that was compiled.
static const char *loaded_code_text(const CodeFile *file, const Outcome *outcome) {
    Target loaded = outcome->judgement.code.target;
    FOR_EACH (shape, file->shapes) {
        Target from = target_as_compiled(shape, loaded);
        if (target_compare(from, loaded) != 0)
            return text_format("%s, compiled from %s", target_name(loaded), target_name(from));
    }
    return target_name(loaded);
}

// A project may build only one of its source files for the target that has the feature.
static bool loads_code_with(const CodeFile *file, const Feature *feature, const Group *group) {
    Features one = {0};
    VEC_PUSH(one, *feature);
    FOR_EACH (shape, file->shapes) {
        Judgement judgement = shape_judge(file, shape, group);
        if (judgement.verdict != VERDICT_FAILS &&
            !features_lacking(one, target_as_compiled(shape, judgement.code.target), file->toolkit))
            return true;
    }
    return false;
}

// Fails the groups whose code in the file lacks one of these features.
static void file_check_require(FileCheck *check, Features required) {
    FOR_EACH (outcome, check->outcomes) {
        FOR_EACH (feature, required) {
            if (!outcome_runs(outcome) || loads_code_with(check->file, feature, outcome->group))
                continue;
            const char *why = text_format(
                "it loads %s, which lacks the required feature %s: that needs %s",
                loaded_code_text(check->file, outcome), feature->name, feature_needs(feature));
            *outcome = outcome_without_code(outcome->group, why);
        }
    }
}

static void add_shape_to_key(Buffer *key, const Shape *shape) {
    buffer_printf(key, "|%d %zu %d:", (int)shape->role, shape->count, shape->has_unknown_entries);
    FOR_EACH (code, shape->codes)
        buffer_printf(key, " %s %d.%d %d %d.%d", target_name(code->target), code->ptx.major,
                      code->ptx.minor, (int)code->form, code->tile_ir.major, code->tile_ir.minor);
    FOR_EACH (lowered, shape->lowered_cubins)
        buffer_printf(key, " %s<%s", target_name(lowered->cubin),
                      capability_text(lowered->built_from));
    if (shape->role == ROLE_DATA)
        FOR_EACH (set, shape->kernel_sets)
            buffer_printf(key, " %" PRIx64, *set);
    if (shape->role == ROLE_LINKED)
        FOR_EACH (kernel, shape->flawed_kernels)
            buffer_printf(key, " %d%s", (int)kernel->flaw, target_name(kernel->target));
}

// All that a verdict depends on. A slimmed file's record is its own, so it shares with no other.
static const char *verdict_key(const CodeFile *file, const FileDemands *demands) {
    Buffer key = {0};
    buffer_printf(&key, "%p %d %zu %d.%d %d %d %zu", (const void *)demands->fleet.items,
                  (int)demands->needs, demands->required.count, file->toolkit.major,
                  file->toolkit.minor, file->is_bare, (int)file->cpu, file->unread_entries);
    FOR_EACH (shape, file->shapes)
        add_shape_to_key(&key, shape);
    buffer_add(&key, targets_text(file->empty_link_targets));
    if (file->slimmed.count)
        buffer_add(&key, file->path);
    return buffer_text(&key);
}

FileCheck file_check_cached(Map *cache, const CodeFile *file, const FileDemands *demands) {
    Arena *outer = arena_current();
    Arena *scratch = arena_mark();
    FileCheck measured = file_measure(file, demands->fleet);
    const char *key = verdict_key(file, demands);
    FileCheck *known = map_get(cache, key);
    arena_use(outer);
    if (!known) {
        known = arena_alloc(sizeof *known);
        *known = judge_file(file, demands->fleet, demands->needs);
        file_check_require(known, demands->required);
        map_set(cache, text_copy(key), known);
    }
    FileCheck check = *known;
    check.file = file;
    check.bytes = measured.bytes;
    check.unneeded_bytes = measured.unneeded_bytes;
    arena_release(scratch);
    return check;
}
