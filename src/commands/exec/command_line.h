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
    bool has_known_program;      // even where it is asked to build nothing, as in `make -n`
    size_t program;              // the index of that program's word
    const char *source;          // the folder of sources that cmake is given; optional
    const char *folder;          // where it works, after `cd`, -C, -B, --build or --preset
    const char *makefile;        // from -f; optional
    Strings goals;               // the targets that it is to build, or pip's operands
    Strings assignments;         // NAME=VALUE
    const char *preset_compiler; // optional
    bool is_in_script;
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
// Whether the step is cmake itself, perhaps behind a launcher such as `nice`, and takes -D options.
bool step_takes_cmake_options(const Step *step);
// The step's words with one more option right after its program.
Strings step_with_option(const Step *step, const char *option);
// Whether pip is given this package, or a repository of its name, in any spelling that pip takes.
bool step_names_package(const Step *step, const char *name);
// The value of a long option, whether it is the next word or follows a "="; or NULL.
const char *step_option_value(const Step *step, const char *option);
