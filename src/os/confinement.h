// Keeps a child, and all that it starts, from making, writing or removing any file outside one
// temporary folder. It guards against accidents, and is no defence against a hostile program.
#pragma once

#include <stdbool.h>

// Makes the folder for Child.confined_to. Returns NULL where this system cannot confine a process.
const char *confinement_create(void);
// Removes that folder with all that is in it. NULL is passed over.
void confinement_remove(const char *folder);
// Confines this process for good.
bool confinement_enter(const char *folder);
