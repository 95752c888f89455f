// One CUDA compile that a build is configured to run, and the code that it will make.
#pragma once

#include "model/toolkit.h"

typedef struct {
    const char *source;
    const char *directory; // where the command runs
    const char *output;    // optional
    Strings words;         // the compiler and its arguments, with the words of options files
    bool is_clang;

    const Toolkit *toolkit;
    bool is_toolkit_assumed; // its own compiler cannot be run here
    Targets targets;
    Strings faults;     // what the compiler will refuse, or what makes the list unfit
    bool is_native;     // it asks for the GPUs of the build machine
    bool is_one_image;  // it makes a bare cubin or PTX file, which a program loads by itself
    bool is_program;    // it stands for a whole program, which has no other code to turn to
    const char *unread; // why its targets cannot be told; NULL when they can
} Compile;

typedef VEC(Compile) Compiles;
