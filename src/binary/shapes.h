// Sorts a file's containers by what they hold, since a library has thousands of a few shapes.
#pragma once

#include "binary/container.h"

// Counts a container, which `own` describes, under its shape. Its codes are copied, and are at
// most MOST_CODES. Returns NULL past the limit on different shapes.
Shape *shapes_add(Shapes *shapes, const Shape *own);
