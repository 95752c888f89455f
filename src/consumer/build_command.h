// What the command of a build tells about the project that it builds.
#pragma once

#include "consumer/variables.h"

typedef enum {
    BUILD_OTHER,
    BUILD_CMAKE_CONFIGURE, // It takes -D options.
    BUILD_PIP,             // It may name packages.
    BUILD_CONFIGURED,      // It builds what was configured before, as `cmake --build` does.
} BuildKind;

typedef struct {
    Strings words;
    BuildKind kind;
    size_t program; // The index of the build tool, which may follow a wrapper such as `nice`.
    Strings places; // The paths that may lead to the project's sources, the likeliest first.
} BuildCommand;

// The command must not be empty.
BuildCommand build_command_read(Strings words);
// The command with one more option right after the build tool.
Strings build_command_with_option(const BuildCommand *command, const char *option);
// Whether one of the command's own words sets the variable.
bool build_command_sets(const BuildCommand *command, const ListVariable *variable);
