#include "commands/slim/task.h"

#include <stdio.h>

#include "commands/check/files/file_check.h"
#include "os/replacement.h"
#include "read/binary/kind.h"

enum { COMPARED_BLOCK_SIZE = 64 << 10 };

static Blob payload_of(const Container *container, const FatbinEntry *entry) {
    Blob payload = container->bytes;
    payload.start = entry->offset + entry->header_size;
    payload.size = entry->payload_size;
    return payload;
}

static bool are_same_bytes(Blob a, Blob b) {
    static unsigned char block_a[COMPARED_BLOCK_SIZE];
    static unsigned char block_b[COMPARED_BLOCK_SIZE];
    if (a.size != b.size)
        return false;
    for (uint64_t at = 0; at < a.size; at += COMPARED_BLOCK_SIZE) {
        size_t size = blob_read_some(a, at, block_a, COMPARED_BLOCK_SIZE);
        if (size == 0 || !blob_read(b, at, block_b, size) || memcmp(block_a, block_b, size) != 0)
            return false;
    }
    return true;
}

// NULL when the group loads nothing from the container.
static const FatbinEntry *entry_loaded_by(const Container *container, const Group *group) {
    Judgement judgement = compat_judge(container_codes(container), (Version){0}, group);
    if (judgement.obstacle == OBSTACLE_NO_CODE)
        return NULL;
    return container_entry_of(container, judgement.chosen);
}

static const char *compare_containers(const Container *old, const Container *slimmed, Fleet fleet) {
    // Many groups load the same entry, whose bytes need comparing only once.
    const FatbinEntry *found_equal[MOST_ENTRIES];
    memset(found_equal, 0, old->entry_count * sizeof *found_equal);
    FOR_EACH (group, fleet) {
        const FatbinEntry *before = entry_loaded_by(old, group);
        const FatbinEntry *after = entry_loaded_by(slimmed, group);
        if (!before && !after)
            continue;
        bool is_same = before && after &&
                       (found_equal[before - old->entries] == after ||
                        are_same_bytes(payload_of(old, before), payload_of(slimmed, after)));
        if (!is_same)
            return text_format("%s would load other code", group_describe(group));
        found_equal[before - old->entries] = after;
    }
    return NULL;
}

static const char *compare_indexes(Index *old, Index *slimmed, Fleet fleet, Reach reach) {
    while (true) {
        const Container *before = next_within_reach(old, reach);
        const Container *after = next_within_reach(slimmed, reach);
        if (!before && !after)
            return NULL;
        if (!before || !after)
            return "the number of containers would change";
        const char *difference = compare_containers(before, after, fleet);
        if (difference)
            return difference;
    }
}

static const char *compare_objects(const Object *old, const Object *slimmed, Fleet fleet,
                                   Reach reach) {
    Index *before = index_open(old->bytes, old->kind, &(Damage){0});
    Index *after = index_open(slimmed->bytes, slimmed->kind, &(Damage){0});
    const char *difference = "it could not be read back";
    if (before && after)
        difference = compare_indexes(before, after, fleet, reach);
    if (before)
        index_close(before);
    if (after)
        index_close(after);
    return difference;
}

static const char *compare_verdicts(const CodeFile *old, const CodeFile *slimmed, Fleet fleet,
                                    int failing_groups) {
    Outcomes before = file_check(old, fleet).outcomes;
    Outcomes after = file_check(slimmed, fleet).outcomes;
    for (size_t i = 0; i < fleet.count; i++) {
        Verdict was = before.items[i].judgement.verdict;
        Verdict is = after.items[i].judgement.verdict;
        // The file may be another than the one that `check` judged.
        if (was == VERDICT_FAILS && --failing_groups < 0)
            return text_format("it does not serve %s", group_describe(&fleet.items[i]));
        if (was != is)
            return text_format("the verdict for %s would go from %s to %s",
                               group_describe(&fleet.items[i]), verdict_name(was),
                               verdict_name(is));
    }
    return NULL;
}

// False when it is damaged.
static bool read_for_comparing(Blob file, const char *path, Fleet fleet, Objects *objects,
                               CodeFile *code) {
    Fault fault = {0};
    Reading reading = {.fleet = fleet};
    *objects = objects_of(file, path, &fault);
    objects_read(*objects, &reading);
    reading_finish(&reading);
    *code = reading.file;
    code->path = path;
    code->name = path_name(path);
    return fault.kind == FAULT_NONE && !reading.damage;
}

const char *compare_slimmed(Blob old, Blob slimmed, const char *path, Fleet fleet, Reach reach,
                            int failing_groups) {
    Objects before;
    Objects after;
    CodeFile old_code;
    CodeFile slimmed_code;
    if (!read_for_comparing(old, path, fleet, &before, &old_code) ||
        !read_for_comparing(slimmed, path, fleet, &after, &slimmed_code) ||
        before.count != after.count)
        return "it could not be read back";
    if (slimmed_code.slimmed.count == 0)
        return "`check` would not see that it was slimmed";

    const char *difference = compare_verdicts(&old_code, &slimmed_code, fleet, failing_groups);
    for (size_t i = 0; i < before.count && !difference; i++)
        difference = compare_objects(&before.items[i], &after.items[i], fleet, reach);
    return difference;
}

bool result_left(SlimResult *result, SlimEnd end, const char *cause) {
    result->end = end;
    result->bytes_after = result->bytes_before;
    snprintf(result->cause, sizeof result->cause, "%s", cause);
    return false;
}

bool result_failed(SlimResult *result, const char *doing) {
    const char *error = os_error_text();
    return result_left(result, SLIM_FAILED, text_format("cannot %s: %s", doing, error));
}

static bool has_signed_object(Objects objects) {
    FOR_EACH (object, objects)
        if (binary_is_signed(object->bytes, object->kind))
            return true;
    return false;
}

// A bare fat binary has no addresses to keep, and cuobjdump takes zeros at its end for damage.
static uint64_t size_after(Blob old, Objects objects, Edits edits) {
    if (objects.items[0].kind != BINARY_FATBIN)
        return old.size;
    const Edit *last = VEC_LAST(edits);
    if (last->offset + last->old_size != old.start + old.size)
        return old.size;
    return old.size - last->old_size + edit_new_size(last);
}

// `check` counts code that is out of reach here, but not headers and link stubs.
static void count_bytes(SlimResult *result, const EditList *list) {
    if (list->bytes_before > result->bytes_before)
        result->bytes_before = list->bytes_before;
    result->bytes_after = result->bytes_before - (list->bytes_before - list->bytes_after);
}

bool task_prepare(Task *task, const Needs *needs, Blob old, SlimResult *result) {
    Reach reach = choice_reach(path_name(result->path), needs->fleet);
    Objects objects = objects_of(old, result->path, &(Fault){0});
    // `check` found code in it all the same, so it is compressed.
    if (objects.count == 0)
        return result_left(result, SLIM_OUT_OF_REACH, "");
    EditList list = edits_for(objects, needs, reach);
    *task = (Task){needs, old, result, reach, list.edits};
    count_bytes(result, &list);
    result->end = SLIM_DONE;
    if (list.edits.count == 0)
        return result_left(result, SLIM_NOTHING_TO_DROP, "");
    if (has_signed_object(objects))
        return result_left(result, SLIM_SIGNED, "");
    task->new_size = size_after(old, objects, list.edits);
    return true;
}

bool task_write(const Task *task, File *output) {
    if (!rewrite_with_edits(task->old, task->edits, output) ||
        !file_set_size(output, task->new_size))
        return result_failed(task->result, "write the new file");
    file_start_saving(output);
    const char *difference =
        compare_slimmed(task->old, blob_in_file(output, task->new_size), task->result->path,
                        task->needs->fleet, task->reach, task->result->failing_groups);
    if (difference)
        return result_left(task->result, SLIM_DIFFERS, difference);
    return true;
}
