// Which folders are taken for the unpacked root of a file system, and where paths lead in them.
#pragma once

#include <stdbool.h>

bool folder_is_called_root(const char *folder);
bool folder_is_surely_root(const char *folder);
// A folder that the user names needs less proof than one that is come upon.
bool folder_is_likely_root(const char *folder);
bool folder_is_host_root(const char *folder);
// The unpacked root that the path leads into, as it is spelled, or NULL.
const char *enclosing_root_folder(const char *path);

// A path from the top of the root, with links resolved inside it. NULL when nothing is there.
const char *root_folder_resolve(const char *folder, const char *path);
// What to open for a named path, so that an absolute link cannot lead out of a root around it.
// NULL when nothing is there in that root.
const char *root_folder_locate(const char *path);
