// A new file that takes the place of an old one all at once, or not at all. After a failure,
// os_error() gives the cause.
#pragma once

#include "os/handle.h"

// How the name of an unfinished replacement starts.
#define REPLACEMENT_PREFIX ".gpuarch-new-"

typedef struct Replacement Replacement;

// Starts an empty file in the folder of this path, with the permissions of any new file.
Replacement *replacement_start(const char *path);
// For writing and for reading back. The replacement closes it.
File *replacement_file(Replacement *replacement);
// Gives it the owner, the permissions and the extended attributes of the old file. Call this after
// the last write, which would clear some of them.
bool replacement_inherit(Replacement *replacement, File *old);
// Gives it only the old file's bits for reading, writing and running, as a copy would get them.
bool replacement_inherit_mode(Replacement *replacement, File *old);
// Waits until it is on the disk. That can take seconds, so it is a step of its own.
bool replacement_flush(Replacement *replacement);
// Puts the flushed file at each of these paths, which become hard links of one another, and returns
// at how many of the first ones it now stands. A folder that cannot be written is found out before
// any path changes. Close the old file first: Windows does not replace one that is open.
size_t replacement_put(Replacement *replacement, Strings paths);
// Both of those, for one path.
bool replacement_finish(Replacement *replacement, const char *path);
// A replacement that was not finished leaves nothing behind. NULL is passed over.
void replacement_close(Replacement *replacement);

// Removes the file if it is a replacement that a killed process left behind.
void replacement_remove_if_abandoned(const char *path);

// What was never written of a file reads as zeros, and is a hole where the file system has them.
bool file_set_size(File *file, uint64_t size);
// Lets the disk begin on what has been written so far, without waiting for it.
void file_start_saving(File *file);
// Whether the system holds a signature of the file's contents beside it, as Linux's IMA does.
bool file_has_outer_signature(File *file);
