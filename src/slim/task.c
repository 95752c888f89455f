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

bool task_prepare(Task *task, const Needs *needs, Blob old, SlimResult *result) {
    Reach reach = choice_reach(path_name(result->path), needs->fleet);
    Objects objects = objects_of(old, result->path);
    EditList list = edits_for(objects, needs, reach);
    *task = (Task){needs, old, result, reach, list.edits};
    result->bytes_before = list.bytes_before;
    result->bytes_after = list.bytes_after;
    result->end = SLIM_DONE;
    if (list.edits.count == 0)
        return result_left(result, SLIM_NOTHING_TO_DROP, "");
    if (is_signed(objects))
        return result_left(result, SLIM_SIGNED, "");
    return true;
}

bool task_write(const Task *task, File *output) {
    if (!rewrite_with_edits(task->old, task->edits, output))
        return result_failed(task->result, "write the new file");
    file_start_saving(output);
    const char *difference = compare_slimmed(task->old, blob_in_file(output, task->old.size),
                                             task->result->path, task->needs->fleet, task->reach);
    if (difference)
        return result_left(task->result, SLIM_DIFFERS, difference);
    return true;
}
