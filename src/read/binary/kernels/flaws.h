#pragma once

#include "read/binary/fatbin/unpack.h"

// A kernel's name as it was written, by the C++ runtime. Where the system has none, or it does
// not take the name, this is a copy of the name.
const char *demangle(const char *name);

// Finds the kernels that lack their body in the code that a group loads.

// Adds them to the list, without their source. Returns how many of the container's codes were
// wanted for that and could not be looked into.
size_t container_find_flaws(const Container *container, Fleet fleet, Unpacker *unpacker,
                            FlawedKernels *flawed);
