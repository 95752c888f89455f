// Whole files. After a failure, os_error() gives the cause.
#pragma once

#include <stdint.h>

#include "os/env.h"
#include "os/folder.h"
#include "os/handle.h"
#include "os/path.h"

// A moment, in the nanoseconds of FileInfo. What changed before this call is dated earlier, and
// what changes after it is not. It may wait for one tick of the clock by which files are dated.
int64_t file_clock_mark(void);

// Reads a file, or a pipe that has a writer, to its end. Past the limit it fails with
// OS_ERROR_TOO_LARGE.
bool file_read(const char *path, size_t limit, Buffer *contents);
bool file_read_to_end(File *file, size_t limit, Buffer *contents);
// A small text file, or NULL.
const char *file_text(const char *path);
// Changes whenever the file is replaced or rewritten, even with its size and date kept.
const char *file_stamp(const char *path);

typedef enum {
    FILE_DISPOSABLE, // may be lost in a power cut, as a cache may
    FILE_DURABLE,    // the user's own; may also be a device such as /dev/stdout
    FILE_PROGRAM,    // disposable, and may be run
} FileUse;

// Readers see the old contents or the new, never a part. Equal contents are left untouched.
bool file_replace(const char *path, const Buffer *contents, FileUse use);
