// Follows what programs and libraries need, as the loader would, but loads and runs nothing.
#pragma once

#include "read/scan/scan_state.h"

// What is known about a library by the name under which it is needed: data/cuda-sonames.tsv.
typedef enum {
    SONAME_OTHER,
    SONAME_CUDA,    // a part of the toolkit, or a library of NVIDIA's that goes with it
    SONAME_DRIVER,  // comes with the driver of the machine that runs the program
    SONAME_RUNTIME, // a language's or a system's runtime, which holds no GPU code and needs none
} SonameRole;

SonameRole soname_role(const char *name);
bool soname_is_followed(const char *name);

// Notes a scanned file for later, when all that was named is known.
void libraries_add(Scan *scan, const Linkage *linkage, Location location, const ScanOrigin *origin);
// Reports each library that is reached, and lists those that are not there.
void libraries_follow(Scan *scan);
