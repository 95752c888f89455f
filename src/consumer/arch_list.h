// A typed list of architectures, read the way its consumer reads it.
#pragma once

#include "model/toolkit.h"

typedef struct {
    const char *format; // the output format with the same spelling: gencode, cudaarchs, torch, ...
    const char *reader; // for messages: "nvcc", "CMake"
    Targets targets;
    Strings faults;   // what the reader would reject, or what makes the list unfit
    bool has_keyword; // native, all or all-major
} ArchList;

// `format` may be NULL, to tell it from the text. `torch` may be unknown.
ArchList arch_list_read(const char *text, const char *format, const Toolkit *toolkit,
                        Version torch);
