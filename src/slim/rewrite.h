// Writes a file anew with its edits made. No byte outside an edited container moves or changes.
#pragma once

#include "slim/edits.h"

// The output starts empty. Runs of zeros are left unwritten, so that they become holes.
// After a failure, os_error() gives the cause.
bool rewrite_with_edits(Blob old, Edits edits, File *output);
