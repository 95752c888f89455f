// The part of os/descendants.h that os/windows/process.c calls.
#pragma once

#include "os/descendants.h"
#include "os/windows/spawn.h"

// Returns once the command has ended, or has been told to.
void descendants_observe(const Spawned *command, Observer *observer);
