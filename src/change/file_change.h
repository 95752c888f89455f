// The one way in which a user's built file is changed. The new file is written beside the old one
// and flushed. Then, under a lock that also covers its package's RECORD, the old file is compared
// with what was read, and replaced. A kill at any moment leaves each name with a whole file, and
// the RECORD with a true hash or with none.
#pragma once

#include "os/replacement.h"
#include "read/binary/blob.h"

typedef struct {
    Blob old;             // the bytes to read, until the change is committed
    bool has_other_names; // hard links that were not named, which keep the old content

    const char *trouble;  // what went wrong, as a clause; NULL while all is well
    bool was_overtaken;   // another program changed the file, so a new try may succeed
    size_t names_changed; // how many of the first names now lead to the new file
    bool record_lacks_hash;

    Strings names;
    File *old_file;
    FileInfo old_info;
    Replacement *replacement;
} FileChange;

// `names` are hard links of one file, each without symbolic links. Close the change even after a
// failure.
bool change_open(FileChange *change, Strings names);
// Starts the new file, which the caller writes and reads back. NULL after a failure.
File *change_start_writing(FileChange *change);
// Gives the new file the old one's owner, mode and attributes, and its names. It returns whether
// any name changed; `trouble` is set unless all of them did.
bool change_commit(FileChange *change);
void change_close(FileChange *change);

// Fills in the hash of this file, where a killed change left it out of the RECORD.
bool change_repair_record(const char *real_path);
// Removes the unfinished files that killed changes left in this folder.
void change_remove_leftovers(const char *folder);
