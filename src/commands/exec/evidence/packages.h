// The Python packages that a command installed, told apart from the dependencies that came along.
#pragma once

#include "commands/exec/command_line.h"
#include "commands/exec/evidence/changes.h"

// A package with compiled code that came along with another.
typedef struct {
    const char *name;
    Strings files; // empty for a published wheel, which cannot have been compiled here
} Dependency;

typedef struct {
    Strings own; // files of the packages that the command was asked to install
    VEC(Dependency) dependencies;
} Packages;

// Looks in the environments of the command, and in those that `changes` has come across.
// What lies there without a record, as `setup.py install` leaves it, is added to `changes`.
Packages packages_find(const CommandLine *command, Changes *changes);
// Whether the file is a wheel that the command fetched ready-made.
bool packages_is_fetched_wheel(const CommandLine *command, const char *path);
