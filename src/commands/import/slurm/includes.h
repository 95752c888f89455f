// Finds the files that a slurm.conf includes, also where it has been copied off its cluster.
#pragma once

#include "base/text.h"

typedef struct {
    Strings inputs; // the files that the user named
    Strings found;  // every file that includes_find() has given
} Includes;

// Looks where Slurm does, then among the inputs and beside the including file for the same name.
// A "*" in the name stands for any text. Only regular files are given.
Strings includes_find(Includes *includes, const char *including_file, const char *written);
// Whether this file has been read as part of another.
bool includes_have(const Includes *includes, const char *path);
