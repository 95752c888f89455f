// The mark by which a slimmed file says what it lost. It lies at the end of the header of a
// container's first cubin or PTX entry: the driver and NVIDIA's tools step over a header by its
// stated length, whereas cuobjdump stops at an entry of a new kind, or at bytes between containers.
#pragma once

#include "read/binary/code_file.h"
#include "read/binary/fatbin/container.h"

// The bytes to add to a header, a multiple of eight. They are empty when the records are too many.
Buffer slim_mark_of(SlimRecords records);
// Adds the records of the container's mark. Returns whether it has one.
bool slim_mark_read(const Container *container, SlimRecords *records);
