// What the words of a command say about where it builds and installs.
#pragma once

#include "commands/exec/presets.h"

typedef enum {
    TOOL_OTHER,
    TOOL_IDLE, // It keeps no output up to date: chmod, `make -n`, `make clean`.
    TOOL_MAKE,
    TOOL_NINJA,
    TOOL_CMAKE_BUILD,
    TOOL_CMAKE_CONFIGURE,
    TOOL_SETUP_PY, // also `python -m build`
    TOOL_PIP,      // also the other installers of Python packages
} Tool;

// One program of the command. `sh -c` may have several.
typedef struct {
    Tool tool;
    Strings words;
    bool has_known_program;
    size_t program; // the index of that program's word
    bool is_in_script;
    const char *folder;  // where it works, after `cd`, -C, -B, --build or --preset
    const char *source;  // the folder of sources that cmake is given; optional
    Strings goals;       // the targets that it is to build, or pip's operands
    Strings rule_files;  // from -f
    Strings settings;    // the words that change what make's rules say: NAME=VALUE, -e, -I
    Strings environment; // NAME=VALUE, which the command puts into the program's environment
    Preset preset;
} Step;

typedef VEC(Step) Steps;

typedef struct {
    const char *folder; // where it starts
    Steps steps;
    Strings places; // absolute paths that it may write to, whether or not they exist
} CommandLine;

// The current folder, as an absolute path without links.
const char *command_start_folder(void);
// The path as the user would type it in that folder.
const char *path_as_shown(const char *path);
// "a, b, c and 7 more".
const char *first_few_of(Strings names);
// `folder` is the absolute path of the folder in which the command starts.
CommandLine command_line_read(Strings words, const char *folder);
// Whether the whole command is one call of a compiler, which keeps nothing up to date.
bool command_is_one_compile(const CommandLine *line);
// Whether the whole command is Autoconf's `configure`, or a script that is named like it.
bool command_is_configure_script(const CommandLine *line);
// Reads the words of one program that starts in this folder.
Step step_read(Strings words, const char *folder);
// The name of a program, in lower case where the system ignores case, and without ".exe".
const char *program_name_of(const char *path);
// True for "pip", "pip3" and "pip3.12" alike.
bool program_name_is(const char *name, const char *unversioned);

bool step_is_make_or_ninja(const Step *step);
bool step_is_python(const Step *step);
// Whether the step runs its known program on this machine, perhaps behind a launcher such as
// `nice`, and does not just hand the name to something else.
bool step_starts_its_program(const Step *step);
// Whether the step is to bring the whole project up to date, and not a part of it.
bool step_builds_everything(const Step *step);
// Whether the step is the whole command, and is a cmake that takes -D options.
bool step_takes_cmake_options(const Step *step);
// The step's command with one more option right after its program.
Strings step_with_option(const Step *step, Strings command, const char *option);
// Whether pip is given this package, or a repository of its name, in any spelling that pip takes.
bool step_names_package(const Step *step, const char *name);
// The value of one of these options, whether it is the next word or follows a "="; or NULL.
const char *step_option_value(const Step *step, const char *options);
// A value in the CMakeCache.txt of a folder, or NULL.
const char *cmake_cache_value(const char *folder, const char *name);
