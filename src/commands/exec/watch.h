// What is seen of a build while it runs: its nvcc calls, and the build tools and installers that it
// starts. It serves early warnings, advice and the search for outputs. It is never evidence for a
// pass, since a cache or a daemon may compile unseen.
#pragma once

#include "base/arena.h"
#include "base/map.h"
#include "commands/exec/command_line.h"
#include "core/plan/plan.h"
#include "core/request/options.h"
#include "os/descendants.h"

typedef struct {
    const char *source; // absolute, as the output is
    const char *output;
    Targets targets;
    const Toolkit *toolkit;
    const char *refused;  // the targets or values that this nvcc does not take; optional
    bool is_one_image;    // it makes a bare cubin or PTX file
    bool is_probe;        // a build system only tries the compiler
    bool names_nvcc_path; // the build did not leave it to PATH to find nvcc
} WatchedCompile;

typedef VEC(WatchedCompile) WatchedCompiles;

typedef struct {
    // What to hold the compiles against.
    const Options *options;
    const Request *request;
    const Plan *plan;
    Grading grading;

    // The results.
    WatchedCompiles compiles;  // those that nvcc accepts, without probes
    WatchedCompile refusal;    // the first that it refuses; `refused` is NULL when there is none
    WatchedCompile stopped_at; // by --fail-fast; `source` is NULL when the build was not stopped
    Steps tools;               // each make, ninja and installer, with its whole environment
    Strings cuda_projects;     // the folders in which Python built a project with CUDA sources
    bool could_observe;
    bool saw_every_build_tool;

    Arena *arena;
    Map known_tools;
    bool has_warned;
} Watch;

// Runs the command. A warning is printed at the first compile that loses a group, or under
// --fail-fast the command is stopped there, unless the finished build could still pass.
CommandEnd watch_command(Watch *watch, Strings command, Steps steps);
// The groups that the plan serves and that this compile does not, as people name them. A loss that
// `accept:` covers is left out.
Strings watch_groups_lost_by(const Watch *watch, const WatchedCompile *compile);
