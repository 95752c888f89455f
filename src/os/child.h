// Child processes with a deadline. Compilers and drivers hang and crash; this process must not.
#pragma once

#include "base/text.h"

typedef enum {
    CHILD_EXITED,
    CHILD_CRASHED, // killed by a signal, or left a function before its end
    CHILD_HUNG,
    CHILD_FLOODED, // printed without end
    CHILD_NOT_STARTED,
} ChildEnd;

typedef struct {
    // What to run: a program, whose standard output and error are collected together, ...
    Strings command;
    // ... or a function, whose reply is collected while all that it prints is thrown away.
    void (*function)(const void *argument, Buffer *reply);
    const void *argument;

    ChildEnd end;
    int code; // the exit status, the signal, errno, or the seconds waited
    Buffer output;
} Child;

// Runs them side by side, at most two to a processor. Each has `seconds`, or $GPUARCH_TIMEOUT.
// After one hangs, those not yet started count as hung too.
void children_run(Child *children, size_t count, int seconds);
bool child_succeeded(const Child *child);
// Completes "nvcc ...": "crashed (Segmentation fault)".
const char *child_failure(const Child *child);
// A command from its words, which end with NULL.
Strings command_of(const char *program, ...) __attribute__((sentinel));
// Returns only on failure, with errno.
int command_exec(Strings command);
