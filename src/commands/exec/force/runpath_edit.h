// Puts the real toolkit's folder in place of the stand-in's in the RUNPATH of a linked file.
#pragma once

#include "read/binary/blob.h"
#include "read/compiles/stand_in.h"

// Whether the file is a program or a library that looks for libraries in the stand-in's folder.
bool runpath_names_stand_in(Blob file, const StandIn *stand_in);
// `names` are the hard links of one file. Returns NULL when it is done, and otherwise why not.
const char *runpath_restore(Strings names, const StandIn *stand_in);
