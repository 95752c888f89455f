// The log in which each call of the stand-in nvcc says what was done to it.
#pragma once

#include "build/rewrite.h"

typedef struct {
    bool was_reached;   // if only by a compiler probe
    bool reached_lower; // some compile was given an older architecture than it named
    Strings lines;      // for people: the totals, and then each kind of call
} CallSummary;

// Makes an empty log in the folder, and names it in the environment. NULL if that fails.
const char *call_log_start(const char *folder);
// Adds a line, if the call runs under `exec --force`.
void call_log_add(const NvccCall *call, const Rewrite *rewrite);
// The same for a compiler probe, which the summary does not count.
void call_log_add_probe(void);
// Reads the log and removes it.
CallSummary call_log_finish(const char *path);
