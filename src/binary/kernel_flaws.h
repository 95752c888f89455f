// Finds the kernels that lack their body in the code that a group loads.
#pragma once

#include "binary/unpack.h"

// Adds them to the list, without their source. Returns how many of the container's codes were
// wanted for that and could not be looked into.
size_t container_find_flaws(const Container *container, Fleet fleet, Unpacker *unpacker,
                            FlawedKernels *flawed);
