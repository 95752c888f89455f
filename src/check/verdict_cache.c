#include "check/verdict_cache.h"

#include "base/arena.h"
#include "model/library.h"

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
                  (const void *)library_find(file->path), required.count, file->toolkit.major,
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
