// Listing and making folders. After a failure, os_error() gives the cause.
#pragma once

#include "os/path.h"

typedef struct {
    const char *name;
    PathKind kind; // of the entry itself, so a link is PATH_LINK
} FolderEntry;

typedef VEC(FolderEntry) FolderEntries;

// The entries of a folder, sorted by name, without "." and "..". On most file systems the kinds
// come with the listing, so this asks nothing about each entry.
bool folder_entries(const char *path, FolderEntries *entries);
// Their names alone.
bool folder_list(const char *path, Strings *names);
// The paths in a folder whose names start this way.
Strings folder_find(const char *path, const char *prefix);
// Makes the folder and its parents. One that is there already is no failure.
bool folder_create(const char *path);

// Where temporary files belong: $TMPDIR or /tmp, and %TEMP% on Windows.
const char *folder_for_temporaries(void);
// Where this user's programs keep their caches, or NULL when there is no such place.
const char *folder_for_caches(void);

// Lets processes of this program take turns at changing a folder's files. It leaves nothing on
// disk, and ends with its process however that ends.

typedef struct FolderLock FolderLock;

// Waits for its turn. NULL where the file system has no locks. Take several in the order of their
// real paths, so that two processes never wait for each other.
FolderLock *folder_lock(const char *path);
// Leaves os_error() as it was. NULL is passed over.
void folder_unlock(FolderLock *lock);
