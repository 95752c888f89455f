// Child processes with a deadline. Compilers and drivers hang and crash; this process must not.
#pragma once

#include "base/text.h"

typedef enum {
    CHILD_EXITED,
    CHILD_CRASHED, // killed by a signal, or ended before its reply was whole
    CHILD_HUNG,
    CHILD_FLOODED, // printed without end
    CHILD_NOT_STARTED,
} ChildEnd;

typedef struct {
    // What to run. Its standard output and error are collected together.
    Strings command;
    // Set by child_restart(). The output is then the reply alone.
    Buffer request;
    Strings environment;     // as NAME=VALUE; when it is empty, the child gets this process's
    bool is_long_winded;     // its output may run to hundreds of megabytes
    const char *confined_to; // from confinement_create(); optional

    ChildEnd end;
    int code; // the exit status, the signal, errno, or the seconds waited
    Buffer output;
} Child;

// Runs them side by side, at most two to a processor. Each has `seconds`, or $GPUARCH_TIMEOUT.
// After one hangs, those not yet started count as hung too.
void children_run(Child *children, size_t count, int seconds);
// A child that prints more than this counts as flooding.
size_t child_output_limit(const Child *child);
bool child_succeeded(const Child *child);
// Completes "nvcc ...": "crashed (Segmentation fault)".
const char *child_failure(const Child *child);
// A command from its words, which end with NULL.
Strings command_of(const char *program, ...) ENDS_WITH_NULL;

// A child that is this program again, with one argument and a request that is not empty.
// $GPUARCH_SELF names the program to start where it needs a wrapper, such as an emulator's.
Child child_restart(const char *argument, Buffer request);
// The restarted program's side: reads the request, has `answer` reply to it, and ends the process.
// All that is printed meanwhile, as by a library, is thrown away.
_Noreturn void child_serve(void (*answer)(Buffer request, Buffer *reply));
