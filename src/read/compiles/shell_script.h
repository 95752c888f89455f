// The programs that a short script runs. This is no shell: it follows `cd`, also inside brackets,
// which is enough to find the folders of most one-line scripts.
#pragma once

#include "base/text.h"

// Command lines as Windows has them.

// The line in the quoting of a POSIX shell, and with "/" between folders.
const char *windows_line_as_posix(const char *line);

typedef struct {
    Strings words; // at least one
    const char *folder;
} ScriptProgram;

typedef VEC(ScriptProgram) ScriptPrograms;

// `folder` is the absolute path of the folder in which it starts.
ScriptPrograms shell_script_read(const char *script, const char *folder);
