// The part of os/descendants.h that os/posix/process.c calls.
#pragma once

#include "os/descendants.h"

#include <sys/types.h>

typedef struct ProcWalk ProcWalk;

// Call it before the command starts. Returns NULL where nothing can be observed.
ProcWalk *descendants_prepare(Observer *observer);
// Returns once the child has ended, and leaves it unreaped.
void descendants_observe(ProcWalk *walk, pid_t child);
