// What one file turned out to hold. An archive's finding holds those of its members.
#pragma once

#include "archive/members.h"
#include "model/code_file.h"

typedef struct Finding Finding;

typedef struct {
    const char *name;
    const Finding *finding;
} Entry;

typedef VEC(Entry) Entries;

struct Finding {
    CodeFile code; // its path is not set
    Fault fault;
    Entries entries; // the members that hold something
};
