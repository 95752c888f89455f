// `exec --force`: the half that runs before and after the build. as_nvcc.c runs inside it.
#pragma once

#include "commands/exec/force/folder.h"
#include "core/plan/plan.h"
#include "read/binary/code_file.h"

typedef struct {
    StandIn stand_in;
    const char *log;
    int64_t started; // from file_clock_mark()
} Force;

// Creates the stand-in and its log, and points the environment at them.
Force force_start(const Toolkit *toolkit, const Plan *plan, ForceRule rule, Diagnostics *diags);

// What is known of a command that has ended. Paths are absolute.
typedef struct {
    bool failed;
    Strings files;     // all that it built, installed or found up to date, with GPU code or not
    Strings folders;   // where it builds
    const char *again; // the user's own command line, quoted for the shell
} ForcedBuild;

typedef struct {
    bool was_reached; // some call came to the stand-in, if only a query
    Strings summary;  // for people: the totals, and then each kind of call
    Additions added;
} ForceResult;

// Reports what --force may have spoiled, and takes the stand-in out of the RUNPATH of new files.
ForceResult force_finish(const Force *force, const ForcedBuild *build, Diagnostics *diags);
// Lowers the outcome to `partial` where the group loads an added target that lacks a kernel's body.
void force_judge_kernels(const ForceResult *result, const CodeFile *file, Outcome *outcome);
void force_report_not_reached(const Toolkit *toolkit, Diagnostics *diags);
