// Whose code a file is. That decides how deep the scan looks into it, and how it is judged.
#pragma once

#include "read/scan/scanned.h"

// Whether the user built it, and so can build it again. It goes by the file's location, package,
// library and way of being found, and never by its code, which may not have been read yet.
bool file_is_own(const ScannedFile *file);
// False for a file that is not own code whatever its package turns out to be.
bool file_may_be_own(const KnownLibrary *library);
