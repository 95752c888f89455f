// Watches every nvcc of a build, however it was found. NVCC_APPEND_FLAGS gives each one the option
// --time=FILE, and so each adds a row to that file for every step that it takes.
#pragma once

#include "core/model/target.h"

typedef struct {
    const char *source; // as nvcc was given them, so relative to a folder that is not known
    const char *output;
    Targets targets;
} WatchedCompile;

typedef VEC(WatchedCompile) WatchedCompiles;

// Returns the file's path, or NULL where watching would get in the build's way.
const char *watch_start(void);
// The compiles that were seen, without compiler probes. The file is removed.
WatchedCompiles watch_finish(const char *path);
// The same for the file's text.
WatchedCompiles watch_read(const char *text);
