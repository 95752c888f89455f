// Turns the system's description of a file into the portable one.
#pragma once

#include "os/path.h"

#include <sys/stat.h>

FileInfo file_info_from_stat(const struct stat *status);
