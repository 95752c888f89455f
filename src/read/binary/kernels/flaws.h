// Looks into the kernels of one container, for those that lack their body where a group loads them.
#pragma once

#include "read/binary/fatbin/unpack.h"

typedef struct {
    Fleet fleet;
    bool wants_kernel_set;
    bool only_compares; // a container with nothing to compare the loaded code with is passed over
} KernelInquiry;

// Adds to the container's shape its flawed and bodiless kernels, without their source, its lowered
// cubins and, if that is wanted, its set of kernels. Returns how many of the container's codes were
// needed for that and could not be looked into.
size_t container_examine_kernels(const Container *container, KernelInquiry inquiry,
                                 Unpacker *unpacker, Shape *shape);
