// The slimming of one file's bytes, whether they lie on a disk or in a wheel.
#pragma once

#include "model/slim_result.h"
#include "slim/edits.h"

typedef struct {
    const Needs *needs;
    Blob old;
    SlimResult *result;
    Reach reach;
    Edits edits;
    uint64_t new_size;
} Task;

// Works out the edits. False when there is nothing to write, with the reason in the result.
bool task_prepare(Task *task, const Needs *needs, Blob old, SlimResult *result);
// Writes the slimmed file to an empty one, and reads it back. False when that must not be used.
bool task_write(const Task *task, File *output);

// Each records that the file stays as it is, and returns false for the caller to pass on.
bool result_left(SlimResult *result, SlimEnd end, const char *cause);
// For a system call that has just failed, in the step that `doing` completes: "cannot ...".
bool result_failed(SlimResult *result, const char *doing);
