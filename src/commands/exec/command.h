// Starting someone else's command, for `exec` and for its stand-in nvcc.
#pragma once

#include "os/process.h"

// Replaces this process with the command, or says why not and returns what a shell would.
int exec_become(Strings command);
