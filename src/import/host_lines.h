// Sorts the output of pdsh, clush, dshbak or srun -l by the host that it came from.
#pragma once

#include "import/importers.h"

typedef struct {
    const char *text; // without its prefix
    size_t index;     // in the input
} HostLine;

typedef struct {
    const char *hosts; // a host list; NULL when the lines name none
    bool is_remote;    // the lines came from a prefix or a block
    VEC(HostLine) lines;
    const char *failure; // what pdsh or clush said about the host; optional
} HostOutput;

typedef VEC(HostOutput *) HostOutputs;

HostOutputs host_lines_sort(const Input *input);
