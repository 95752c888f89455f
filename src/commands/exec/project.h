// The plan of `gpuarch exec`: which project its command builds, and how that project gets its list.
#pragma once

#include "commands/exec/command_line.h"
#include "core/request/planning.h"

typedef struct {
    Report report;          // Its assignments are all the variables to export.
    Strings command;        // The user's, with the project's option where it takes one.
    const char *cmake_list; // The plan as CMake takes it.
    // The name of a project that takes one architecture, where the command only builds its folder.
    const char *single_architecture_project;
} ExecPlan;

// The plan is for the project that --for names or that is recognised, and notes say what is set for
// it. Under --force it is nvcc's own plan.
ExecPlan exec_plan_make(const Options *options, const CommandLine *line, Diagnostics *diags);
