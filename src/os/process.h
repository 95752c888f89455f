// This process, and the user's command that it runs in the foreground.
#pragma once

#include "base/text.h"
#include "os/error.h"

typedef enum { SYSTEM_LINUX, SYSTEM_WINDOWS } SystemKind;

// The system that the program was built for, so that no other folder needs an #ifdef.
SystemKind system_kind(void);
// Milliseconds since some fixed moment. It never runs backwards.
int64_t clock_milliseconds(void);

// What main() was given, in UTF-8 and without the name of the program.
Strings process_arguments(int argc, char **argv);
// The same again, at any later time.
Strings process_own_arguments(void);
// Makes the standard streams safe to use: a write that fails returns an error and does not end
// the process, and a stream that was closed is not reused for the next file that is opened.
void process_prepare(void);
// A path by which this program's own file can be read or started.
const char *process_own_path(void);
// The words that start this program again, to which arguments can be added.
Strings process_own_command(void);

// Replaces this process with the command, which inherits nothing of process_prepare(). It returns
// only when the command cannot be started.
OsError command_become(Strings command);

typedef struct {
    bool started;
    OsError error; // why it did not start
    int status;    // its exit status; as in a shell, 127 when not found and 126 when it cannot run
    int signal;    // the signal that ended it, or 0; the status is then 128 plus this
} CommandEnd;

// Runs the command with this process's streams, and waits for it. Signals are passed on to it,
// and it dies if this process does.
CommandEnd command_run(Strings command);
// If a signal ended the command, ends this process by the same one, so that a shell or make sees
// what happened. Otherwise returns the command's status.
int process_end_like(CommandEnd end);
// The status that a shell gives to a command which could not be started for this reason.
int command_failure_status(OsError error);
