// Reads a slimmed file back, and compares it with the old one by the judge alone. It knows nothing
// of the edits, so a mistake in making them cannot hide.
#pragma once

#include "archive/objects.h"
#include "slim/choice.h"

// NULL when each group has the same verdict and loads the same bytes. Otherwise, what differs.
const char *compare_slimmed(Blob old, Blob slimmed, const char *path, Fleet fleet, Reach reach);
