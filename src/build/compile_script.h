// The command of a database's entry may be a small shell script, as `ninja -t compdb` gives it.
#pragma once

#include "build/compile_command.h"

typedef VEC(CommandEntry) CommandEntries;

// One entry for each program that the command runs, in the folder that `cd` has led to.
CommandEntries compile_script_split(const CommandEntry *entry);
