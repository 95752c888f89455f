// One run of `gpuarch exec`: what was asked for and planned, and what was seen meanwhile.
#pragma once

#include "commands/exec/force/force.h"
#include "commands/exec/watch.h"

typedef struct {
    const Options *options;
    const CommandLine *line; // what the user's words say
    const Request *request;
    const Plan *plan;
    const char *cmake_list;                  // the plan as CMake takes it
    const char *single_architecture_project; // as in project.h

    Force force;   // under --force
    int64_t since; // when the command started, from file_clock_mark()
    Watch watch;
} ExecRun;
