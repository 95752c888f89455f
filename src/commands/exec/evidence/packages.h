// The Python packages that a command's installers put into their own environments, told apart from
// the dependencies that came along.
#pragma once

#include "commands/exec/evidence/changes.h"
#include "commands/exec/watch.h"

typedef struct {
    const char *name;
    Strings files;         // all that its record lists; for a published wheel, its top folders
    bool is_asked_for;     // otherwise it is a dependency
    bool is_published;     // so it cannot have been compiled here
    bool has_module;       // it has native code
    bool has_cuda_sources; // in the project that it was built from, or among its files
} InstalledPackage;

typedef VEC(InstalledPackage) InstalledPackages;

// The installers of a command: those that were seen running, or else those that its words name.
Steps packages_installers(const CommandLine *line, const Watch *watch);
// What lies in their environments without a record, as `setup.py install` leaves it, is added to
// `changes`.
InstalledPackages packages_find(Steps installers, const Watch *watch, Changes *changes);
// Whether the file is a wheel that an installer fetched ready-made.
bool packages_is_fetched_wheel(Steps installers, const char *path);
// The folders of the projects that a Python step builds.
Strings packages_project_folders(const Step *step);
