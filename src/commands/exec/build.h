// The whole of `exec` but for running the command and printing: what comes before, and what after.
#pragma once

#include "commands/exec/evidence/built.h"
#include "commands/exec/force/force.h"
#include "core/consumer/variables.h"

// What the command line asks of `exec`.
typedef struct {
    Strings command;
    const Request *request;
    const Plan *plan;
    Assignments assignments;
    const char *project;  // whose own variable is among them; optional
    bool names_fleet;     // otherwise it is the visible GPUs
    bool chooses_toolkit; // the user named the toolkit, so the build must not take another
    bool is_forced;
    ForceRule rule;
    bool is_checked;
    Strings named; // from --built
} BuildOrder;

typedef struct {
    BuildOrder order;
    Force force;
    BuildRun run;
} Build;

// Sets up the environment in which the command is to run.
void build_prepare(Build *build, Diagnostics *diags);

typedef struct {
    Strings rewritten; // the summary of --force
    Strings verdict;
} BuildEnd;

BuildEnd build_succeeded(Build *build, Diagnostics *diags);
BuildEnd build_failed(Build *build, Diagnostics *diags);
