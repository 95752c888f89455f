// Writes a copy of a wheel, or of any ZIP archive, whose members are slimmed.
#pragma once

#include "base/map.h"
#include "commands/slim/task.h"

typedef struct {
    Blob archive;
    const Needs *needs;
    Map wanted; // from a member's name to its SlimResult; the other members are copied
} Wheel;

// The output starts empty. False when it could not be completed; see os_error() for the cause.
bool wheel_slim(const Wheel *wheel, File *output);
// Gives the members the same results, but writes nothing.
void wheel_foresee(const Wheel *wheel);
// Whether it holds a signature of its RECORD, which slimming would break.
bool wheel_is_signed(Blob archive);
