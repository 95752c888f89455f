// Puts the real toolkit's folder in place of the stand-in's in the RUNPATH of a linked file.
#pragma once

#include "read/binary/blob.h"
#include "read/compiles/stand_in.h"

// Whether the file is a program or a library that looks for libraries in the stand-in's folder.
bool runpath_names_stand_in(Blob file, const StandIn *stand_in);
// Returns NULL when it is done, and otherwise why the file was left as it is.
const char *runpath_restore(const char *path, const StandIn *stand_in);
