// Sorts the files in the folders that a command may have written to, by their dates.
#pragma once

#include "base/map.h"
#include "base/text.h"

typedef struct {
    int64_t since; // when the command started, from file_clock_mark()

    Strings written;       // their contents are new, or a new install list names them
    Strings placed;        // they were moved, unpacked or copied in with their old dates
    Strings old;           // the other files that may hold code, where those were asked for
    Strings configured;    // build folders that were configured
    Strings sites;         // folders that hold Python packages, which are left to packages.h
    const char *cut_short; // a folder that was too large to go through; optional

    Map visited;
} Changes;

typedef enum { NEW_FILES_ALONE, OLD_FILES_TOO } FilesWanted;

// Goes through a folder and all below it, or looks at one file. Links below it are not followed,
// and nothing is looked at twice.
void changes_look_at(Changes *changes, const char *path, FilesWanted wanted);
// Whether anything about the file or folder changed while the command ran.
bool changes_include(const Changes *changes, const char *path);
// Notes the visit. False for a file that was visited before, by any of its names, or is not there.
bool is_first_visit(Map *visited, const char *path);
// Whether there is a CUDA source file in the folder or below it.
bool folder_has_cuda_source(const char *folder);
