// One run of `gpuarch exec`: what was asked for and planned, and what was seen meanwhile.
#pragma once

#include "commands/exec/force/calls.h"
#include "commands/exec/watch.h"
#include "core/request/planning.h"

typedef struct {
    const Options *options;
    const CommandLine *line; // what the user's words say

    Report report;          // its assignments are all the variables to export
    const Request *request; // of that report, as the plan is
    const Plan *plan;
    Strings command;        // as it is to run: the user's, with the options that gpuarch adds
    const char *cmake_list; // the plan as CMake takes it
    // The name of a project that takes one architecture, where the command only builds its folder.
    const char *single_architecture_project;

    int64_t since; // when the command started, from file_clock_mark()
    Watch watch;

    // Under --force.
    StandIn stand_in;
    const char *call_log;
    ForcedCalls forced; // once the command has ended
} ExecRun;

// Plans for the project that --for names or that is recognised, and notes what is set for it.
// Under --force the plan is nvcc's own.
void exec_plan(ExecRun *build, Diagnostics *diags);
// Replaces this process with the command, or says why not and returns what a shell would.
int exec_become(Strings command);
