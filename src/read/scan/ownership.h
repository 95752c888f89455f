// Whose code a file is. That decides how deep the scan looks into it, and how it is judged.
#pragma once

#include "read/scan/scan.h"

// Own code is what the user built, and what is named unless data/ knows it. The rest came from an
// index or with the system. This never goes by the file's code, which may not have been read yet.
bool file_is_own(const ScannedFile *file);
// False for a file that is not own code whatever its package turns out to be.
bool file_may_be_own(const KnownLibrary *library);

// Whether there is a package, and it is of pip or conda.
bool package_is_in_environment(const Package *package);
// Whether the named path is an environment or a part of one, and holds no own code beside it.
bool operand_is_environment(const char *operand, const Scan *scan);
