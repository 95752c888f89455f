// The toolkit behind the compiler that a build's command names.
#pragma once

#include "model/toolkit.h"

// Asks each compiler once. Returns NULL when it is not on this machine, or does not answer.
const Toolkit *compiler_of_command(const char *compiler, const char *directory);
