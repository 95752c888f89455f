// What each system gives to the portable files of src/os. Nothing else includes this.
#pragma once

#include "os/file.h"

const char *native_path_separators(void);
// The length of "/" or "C:/" at the start of an absolute path, and 0 for a relative one.
size_t native_root_size(const char *path);
// The file that runs when this path is given as a command, or NULL.
const char *native_program_at(const char *path);
// The entries of a folder in any order, without "." and "..".
bool native_folder_entries(const char *path, FolderEntries *entries);
// Makes one folder, whose parent exists.
bool native_folder_create(const char *path);
// For the program's own files: writes a new file beside the path, and renames it over the path.
bool native_file_replace(const char *path, const Buffer *contents, FileUse use);
// Writes to something that cannot be replaced, such as /dev/stdout.
bool native_device_write(const char *path, const Buffer *contents);
