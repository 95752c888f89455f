// What each system gives to the portable files of src/os. Nothing else includes this.
#pragma once

#include "os/child.h"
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

// For os/child.c.

enum { MOST_CHILDREN_AT_ONCE = 32, CHILD_OUTPUT_LIMIT = 16 << 20 };

// Between these two, whatever ends this process also ends its children and all that they started.
void native_children_begin(void);
void native_children_end(void);
size_t native_processor_count(void);

// A slot is a number below MOST_CHILDREN_AT_ONCE, and holds one running child.
// A failure to start leaves its cause in errno.
bool native_child_start(size_t slot, const Child *child);
// Adds what the child has printed to its output, without waiting. If it has ended, sets its `end`
// and `code` and returns true.
bool native_child_poll(size_t slot, Child *child);
// Kills the child and all that it started, and frees the slot.
void native_child_finish(size_t slot);
// Waits until a child prints or ends, or for a few milliseconds.
void native_children_wait(void);
// Words for the `code` of a child that crashed.
const char *native_crash_text(int code);

// Points the standard output at nothing, and returns a file that leads where it led.
File *native_take_standard_output(void);
// Ends the process without running the exit handlers of libraries, which may hang.
_Noreturn void native_exit_now(int status);
