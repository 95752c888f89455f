// Observes the processes that a command starts, from outside: nothing in the command's arguments or
// environment changes. A process is missed if it ends between two looks, if it belongs to another
// user, or if a daemon starts it.
#pragma once

#include "os/process.h"

typedef struct {
    const char *name;    // of the program or script, without its folder; it may be cut short
    const char *program; // the file that runs, which for a script is its interpreter
    Strings words;       // at least one
    const char *folder;
    Strings environment; // as NAME=VALUE
} Descendant;

// A program that may end within milliseconds. Where the system tells when its file is opened, the
// observer looks at once.
typedef struct {
    const char *path;
    bool was_always_seen; // a result: every start of the program was observed
} BriefProgram;

typedef struct {
    bool (*wants)(const char *name);
    // Gets each wanted process once, in an arena that ends with the call. Returning false stops the
    // command and all of its descendants.
    bool (*observe)(void *context, const Descendant *process);
    void *context;
    VEC(BriefProgram) brief_programs;

    bool could_observe; // a result: false where the system hides its processes
} Observer;

// As command_run(), and observes the command and its descendants until the command has ended.
// The observer is optional.
CommandEnd command_run_observed(Strings command, Observer *observer);
