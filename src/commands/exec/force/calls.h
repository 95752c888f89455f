// What the stand-in nvcc notes down about its calls, for `exec --force` to read after the build.
#pragma once

#include "read/compiles/rewrite.h"

// Names the stand-in of the run in progress.
#define FORCE_FOLDER_VARIABLE "GPUARCH_FORCE_FOLDER"

// Makes an empty log in the stand-in's folder, and names it in the environment. NULL on failure.
const char *calls_start_log(const StandIn *stand_in);

// For a query or a compiler probe, which shows only that the build finds the stand-in.
void calls_note_probe(void);
// `words` are the call's arguments, with the words of its options files.
void calls_note_build(const StandIn *stand_in, Strings words, const NvccCall *call,
                      const Rewrite *rewrite);

typedef struct {
    bool was_reached;
    Strings summary; // for people: the totals, and then each kind of call
    Strings outputs; // of the calls, as absolute paths
    Additions additions;
} ForcedCalls;

// Reads the log and removes it.
ForcedCalls calls_finish_log(const char *log);
// Adds what earlier runs added to the files that still lie in these folders, so that a build which
// is up to date gets the verdict that it got when it was compiled.
void calls_recall(const StandIn *stand_in, Strings folders, Additions *additions);
