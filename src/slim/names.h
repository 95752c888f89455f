// The names by which the named paths hold each file. Only those may be replaced.
#pragma once

#include "base/map.h"
#include "base/text.h"

typedef struct {
    Map by_identity;
} Names;

// Asks for the names of the file that this path leads to.
void names_want(Names *names, const char *path);
// Looks through a file or a folder. A symbolic link is followed only when it is the path itself.
void names_search(Names *names, const char *path);
// Those found, each once and without symbolic links.
Strings names_of(const Names *names, const char *path);
