// Will the compiles that a build is configured to run serve the fleet?
#pragma once

#include "core/model/toolkit.h"
#include "core/plan/outcome.h"
#include "core/plan/request.h"
#include "read/compiles/compile_command.h"

// The compiles that build the same targets with the same toolkit.
typedef struct {
    const Compile *first;
    Targets targets;
    Strings sources;
    Strings names;      // the sources, without the folder that all of the build's share
    Outcomes outcomes;  // in the fleet's order
    const char *advice; // the flags that would serve the fleet, where there are any
    bool is_refused;    // the compiler does not take one of the targets
} CompileSet;

typedef VEC(CompileSet) CompileSets;

typedef struct {
    size_t count;       // of all the compiles
    const char *folder; // where all the sources are, with its last slash; may be empty
    CompileSets sets;
    Compiles unread;
    Outcomes outcomes; // each group's verdict on the whole build; empty when nothing was read
} CompileCheck;

// Whether the fleet is no more than the GPUs of this machine, for which -arch=native builds.
typedef enum { FLEET_IS_NAMED, FLEET_IS_THIS_MACHINE } FleetKind;

CompileCheck compile_check(Compiles compiles, const Request *request, FleetKind kind,
                           Diagnostics *diags);

// A compilation database may come from anyone, so the programs that it names are not simply run.

// The toolkit of the compiler that starts the command. NULL unless gpuarch's own search finds that
// compiler, and the toolkit that the command gives to clang.
const Toolkit *trusted_compiler_of_command(Strings command, const char *directory);
