// Looks into an environment that is given as data: this process's, or an image's.
#pragma once

#include "base/text.h"

// The entries are NAME=VALUE, and the last one of a name counts. NULL when it is unset or empty.
const char *environment_value(Strings environment, const char *name);
