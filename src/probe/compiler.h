// The toolkit behind the compiler that a build's command names.
#pragma once

#include "base/text.h"
#include "model/toolkit.h"

// The command starts with the compiler. Each is asked once.
// Returns NULL when it is not on this machine, or does not answer.
const Toolkit *compiler_of_command(Strings command, const char *directory);
