// Recognises the project that a command builds, by the markers of data/projects.tsv.
#pragma once

#include "build/command.h"
#include "consumer/projects.h"

typedef struct {
    const Project *project; // NULL where none is recognised.
    const char *evidence;   // The file that gave it away, or "the command".
} FoundProject;

FoundProject project_recognise(Steps steps);
