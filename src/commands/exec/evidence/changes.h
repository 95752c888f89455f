// What a command changed in the folders that it may have written to. It goes by the date of each
// file's last change of any kind, which copying, unpacking and renaming all renew.
#pragma once

#include "base/map.h"
#include "base/text.h"

typedef struct {
    int64_t since; // when the command started, from file_clock_mark()

    Strings fresh;            // changed files that may hold GPU code
    Strings old;              // unchanged ones
    Map source_stems;         // "k", for each k.cu
    Strings configured;       // build folders that were configured
    Strings findcuda_scripts; // changed or not
    Strings sites;            // folders that hold Python packages, which are left to packages.h
    Strings environments;     // Python and conda environments, which are not entered
    const char *cut_short;    // a folder that was too large to go through; optional

    Map visited;
} Changes;

// Goes through a folder and all below it, or looks at one file. Links below it are not followed.
void changes_look_at(Changes *changes, const char *path);
bool changes_include(const Changes *changes, const char *path);
// Whether it is a file whose name or permissions allow for GPU code.
bool may_hold_code(const char *path);
