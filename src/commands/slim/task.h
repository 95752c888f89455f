// The slimming of one file's bytes, whether they lie on a disk or in a wheel.
#pragma once

#include "base/text.h"
#include "commands/slim/edits.h"
#include "read/archive/objects.h"

// What `gpuarch slim` did with one file. Unless it is done, the file is as it was.
typedef enum {
    SLIM_DONE, // or would be, in a dry run
    SLIM_NOTHING_TO_DROP,
    SLIM_NOT_SERVED,
    SLIM_SIGNED,
    SLIM_OUT_OF_REACH, // in an archive, or behind a link that leads out of the named paths
    SLIM_DIFFERS,      // the new file did not read back as it must
    SLIM_FAILED,       // it could not be read or written
} SlimEnd;

enum { SLIM_CAUSE_SIZE = 1024 };

// It holds its own words, since each file is slimmed in an arena that is released afterwards.
typedef struct {
    const char *path;
    const char *package; // its name and version; optional
    SlimEnd end;
    char cause[SLIM_CAUSE_SIZE]; // why it was left, or why one of its names was
    uint64_t bytes_before;       // of GPU code
    uint64_t bytes_after;
    int failing_groups;       // those that `check` found unserved, and that do not use the file
    bool has_links_elsewhere; // hard links outside the named paths, which keep the old content
    bool record_lacks_hash;   // its package's RECORD could not be completed
} SlimResult;

typedef VEC(SlimResult) SlimResults;

// Reads a slimmed file back, and compares it with the old one by the judge alone. It knows nothing
// of the edits, so a mistake in making them cannot hide.
// NULL when each group has the same verdict and loads the same bytes. Otherwise, what differs.
// The old file may fail on as many as `failing_groups`.
const char *compare_slimmed(Blob old, Blob slimmed, const char *path, Fleet fleet, Reach reach,
                            int failing_groups);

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
