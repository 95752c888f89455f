// What is known about a library by the name under which it is needed: data/cuda-sonames.tsv.
#pragma once

#include <stdbool.h>

typedef enum {
    SONAME_OTHER,
    SONAME_CUDA,    // a part of the toolkit, or a library of NVIDIA's that goes with it
    SONAME_DRIVER,  // comes with the driver of the machine that runs the program
    SONAME_RUNTIME, // a language's or a system's runtime, which holds no GPU code and needs none
} SonameRole;

SonameRole soname_role(const char *name);
bool soname_is_followed(const char *name);
