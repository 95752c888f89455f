// What the words of a command say about where it builds and installs.
#pragma once

#include "base/text.h"

typedef enum {
    TOOL_OTHER,
    TOOL_MAKE,
    TOOL_GENERATED, // builds a configured folder: ninja, cmake --build, meson compile
    TOOL_CMAKE_CONFIGURE,
    TOOL_SETUP_PY,
    TOOL_PIP,
} Tool;

// One program of the command. `sh -c` may have several.
typedef struct {
    Tool tool;
    Strings words;
    const char *folder;          // where it works, after `cd`, -C, -B, --build or --preset
    const char *makefile;        // from -f; optional
    Strings goals;               // the targets that it is to build, or pip's operands
    Strings assignments;         // NAME=VALUE
    const char *preset_compiler; // optional
} Step;

typedef VEC(Step) Steps;

typedef struct {
    Steps steps;
    Strings places;  // absolute paths that it may write to, whether or not they exist
    Strings pythons; // the python and pip programs that it names
} CommandLine;

// The current folder, as an absolute path without links.
const char *command_start_folder(void);
// `folder` is the absolute path of the folder in which the command starts.
CommandLine command_line_read(Strings words, const char *folder);
// Whether the step is to bring the whole project up to date, and not a part of it.
bool step_builds_everything(const Step *step);
