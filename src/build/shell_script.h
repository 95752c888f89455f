// The programs that a short script runs. This is no shell: it follows `cd`, also inside brackets,
// which is enough to find the folders of most one-line scripts.
#pragma once

#include "base/text.h"

typedef struct {
    Strings words; // at least one
    const char *folder;
} ScriptProgram;

typedef VEC(ScriptProgram) ScriptPrograms;

// `folder` is the absolute path of the folder in which it starts.
ScriptPrograms shell_script_read(const char *script, const char *folder);
