// Which folders are taken for the unpacked root of a file system.
#pragma once

#include <stdbool.h>

bool folder_is_called_root(const char *folder);
bool folder_is_surely_root(const char *folder);
// A folder that the user names needs less proof than one that is come upon.
bool folder_is_likely_root(const char *folder);
bool folder_is_host_root(const char *folder);
// The unpacked root that the path leads into, as it is spelled, or NULL.
const char *enclosing_root_folder(const char *path);
