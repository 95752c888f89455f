// Starts a command inside a job object, through which it can be ended with all that it starts.
#pragma once

#include "os/descendants.h"
#include "os/windows/win32.h"

typedef struct {
    HANDLE input;
    HANDLE output;
    HANDLE error;
} Streams;

typedef struct {
    HANDLE process;
    HANDLE job; // closing it, as the end of this process does, kills all that is in it
} Spawned;

// The streams' handles must be inheritable. `limits` are more JOB_OBJECT_LIMIT flags.
// An empty `environment` stands for this process's. After a failure the cause is in *error, and in
// errno.
bool spawn(Strings command, Strings environment, Streams streams, DWORD limits, Spawned *spawned,
           OsError *error);
void spawned_set_limits(const Spawned *spawned, DWORD limits);
void spawned_close(Spawned *spawned);
// Whether an exit status is that of an unhandled exception.
bool status_is_crash(DWORD status);
// The words of a command line, as a program's C runtime splits it.
Strings command_line_words(const wchar_t *line);

// Returns once the command has ended, or has been told to.
void descendants_observe(const Spawned *command, Observer *observer);
