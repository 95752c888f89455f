// Finds the GPU code that a command produced or installed, and judges each piece of it.
#pragma once

#include "commands/exec/evidence/piece.h"
#include "core/plan/request.h"
#include "read/compiles/shim_folder.h"

typedef struct {
    Pieces pieces;
    // Compiles whose output is gone. They do not count, but it is said where one would fail.
    Pieces discarded;       // of a source that was there before, so perhaps packed into something
    Pieces trials;          // of one that the build wrote for itself, or while it configured
    size_t linked_objects;  // objects that are judged as part of another piece
    bool was_watched;       // otherwise nothing is known of which compilers ran
    bool saw_compile;       // some nvcc ran, for more than a probe
    bool uses_cmake_folder; // one that was configured before, and so keeps its first list
    Strings left_out;       // packages and libraries that came ready-made
    Strings masked_members; // files inside wheels whose RUNPATH names the stand-in's folder
    Strings written;        // every changed file that may hold code
} Built;

// What must be noted before the command starts.
typedef struct {
    Strings command;      // as it is to run
    Strings named;        // from --built
    const char *folder;   // where it starts
    int64_t since;        // from file_clock_mark()
    const char *watch;    // from watch_start(); optional
    const Shim *stand_in; // under --force
    bool uses_cmake_folder;
} BuildRun;

BuildRun built_prepare(Strings command, Strings named);
Built built_find(const BuildRun *run, const Request *request, Diagnostics *diags);
// Cleans up after a command that failed.
void built_abandon(const BuildRun *run);
// The path as the user would type it in the folder where the command started.
const char *built_shown_path(const BuildRun *run, const char *path);
