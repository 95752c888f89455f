// The file descriptor behind a File, for the other files of this folder.
#pragma once

#include "os/handle.h"

struct File {
    int fd;
};

// Takes the result of open(), and so gives NULL for -1.
File *file_from_descriptor(int fd);
