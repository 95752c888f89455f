// Asks the build tools of a command which files are their outputs. No recipe is run, and no file is
// changed. A folder that CMake or Meson has configured is asked through the make or ninja that
// builds it.
#pragma once

#include "commands/exec/watch.h"

typedef struct {
    Strings outputs;       // the existing files that the goals need, and that some rule makes
    Map remakable;         // the existing files that a tool is sure to make again once removed
    Steps asked;           // the makes and ninjas that answered
    Strings unanswered;    // the folders of those that did not, or only in part
    bool may_lack_builds;  // the command may have run one more, of which nothing is known
    Strings cleanable;     // the real folders of those that have a goal named clean
    Strings nvcc_settings; // as in answers.h
} ToolOutputs;

ToolOutputs build_tools_ask(const CommandLine *line, const Watch *watch);
