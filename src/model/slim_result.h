// What `gpuarch slim` did with one file. Unless it is done, the file is as it was.
#pragma once

#include "base/text.h"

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
    char cause[SLIM_CAUSE_SIZE]; // with SLIM_DIFFERS and SLIM_FAILED
    uint64_t bytes_before;       // of GPU code
    uint64_t bytes_after;
    bool has_links_elsewhere; // hard links outside the named paths, which keep the old content
    bool record_lacks_hash;   // its package's RECORD could not be completed
} SlimResult;

typedef VEC(SlimResult) SlimResults;
