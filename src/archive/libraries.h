// Follows what programs and libraries need, as the loader would, but loads and runs nothing.
#pragma once

#include "archive/scan_state.h"

// Notes a scanned file for later, when all that was named is known.
void libraries_add(Scan *scan, const Linkage *linkage, const char *path, const Origin *origin);
// Reports each library that is reached, and lists those that are not there.
void libraries_follow(Scan *scan);
