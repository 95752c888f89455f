// The section .llvm.offloading, where clang keeps the device code of -fgpu-rdc objects and of
// OpenMP programs: a row of packages, each with the image for one target.
#pragma once

#include "read/binary/fatbin/container.h"

// Presents the images of the next source file, from *offset on, as a container of uncompressed
// entries with no headers. Images for other makers' GPUs are left out.
bool offload_read(Container *container, Blob section, uint64_t *offset, Damage *damage);
