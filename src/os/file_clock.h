// The clock by which files are dated.
#pragma once

#include <stdint.h>

// A moment, in the nanoseconds of FileInfo. What changed before this call is dated earlier, and
// what changes after it is not. It may wait for one tick of that clock.
int64_t file_clock_mark(void);
