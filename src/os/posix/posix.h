// What the files of this folder share.
#pragma once

#include "os/descendants.h"
#include "os/handle.h"

#include <signal.h>
#include <sys/stat.h>

struct File {
    int fd;
};

// Takes the result of open(), and so gives NULL for -1.
File *file_from_descriptor(int fd);
FileInfo file_info_from_stat(const struct stat *status);
// Neither changes errno, so they can clean up after a failure.
void close_keeping_errno(int fd);
void remove_keeping_errno(const char *path);

// Makes every signal wait, and returns the mask to restore.
sigset_t signals_block(void);
void signals_restore(const sigset_t *mask);

// The items of a file of /proc in which a NUL ends each, such as a command line.
Strings read_proc_list(const char *path);

typedef struct ProcWalk ProcWalk;

// Call it before the command starts. Returns NULL where nothing can be observed.
ProcWalk *descendants_prepare(Observer *observer);
// Returns once the child has ended, and leaves it unreaped.
void descendants_observe(ProcWalk *walk, pid_t child);
