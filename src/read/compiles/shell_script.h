// The programs that a short script runs. This is no shell: it follows `cd` and `export`, also
// inside brackets, which is enough for most one-line scripts.
#pragma once

#include "base/text.h"

typedef enum {
    // A shell is about to run it here, so a variable that starts a path has this process's value.
    SCRIPT_TO_RUN,
    // A tool recorded it, and not every tool quotes for a shell. So an operator counts only as a
    // word of its own.
    SCRIPT_RECORDED,
} ScriptKind;

typedef struct {
    Strings words;   // at least one, and without redirections
    Strings written; // the same words as the script has them, with their quotes
    const char *folder;
    Strings exported; // NAME=VALUE, from the `export` commands before it
} ScriptProgram;

typedef VEC(ScriptProgram) ScriptPrograms;

// `folder` is the absolute path of the folder in which the script starts.
ScriptPrograms shell_script_read(const char *script, const char *folder, ScriptKind kind);

// A command line of Windows in the quoting of a POSIX shell, and with "/" between folders.
const char *windows_line_as_posix(const char *line);
// The same for the script in `cmd /c SCRIPT`. Returns NULL for any other command line.
const char *windows_cmd_script(const char *line);
