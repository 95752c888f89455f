#include "slim/task.h"

#include "binary/signature.h"
#include "os/replacement.h"
#include "slim/compare.h"
#include "slim/rewrite.h"

#include <stdio.h>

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

static bool is_signed(Objects objects) {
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
    if (is_signed(objects))
        return result_left(result, SLIM_SIGNED, "");
    task->new_size = size_after(old, objects, list.edits);
    return true;
}

bool task_write(const Task *task, File *output) {
    if (!rewrite_with_edits(task->old, task->edits, output) ||
        !file_set_size(output, task->new_size))
        return result_failed(task->result, "write the new file");
    file_start_saving(output);
    const char *difference = compare_slimmed(task->old, blob_in_file(output, task->new_size),
                                             task->result->path, task->needs->fleet, task->reach);
    if (difference)
        return result_left(task->result, SLIM_DIFFERS, difference);
    return true;
}
