// Where a system's loader looks for a library once the program's own folders have failed.
#pragma once

#include "read/scan/loader/root.h"

// Whether the path is that of /etc/ld.so.cache or of one of the files that it is made from.
bool loader_is_setting(const char *path);
// The paths to try for this name, in order. Some may be of another processor's libraries.
Strings loader_system_paths(FileSystemRoot *root, const char *name);
// Reads the settings, which must not land in a short-lived arena.
void loader_read_settings(FileSystemRoot *root);
