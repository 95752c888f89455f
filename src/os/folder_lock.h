// Lets processes of this program take turns at changing a folder's files. It leaves nothing on
// disk, and ends with its process however that ends.
#pragma once

typedef struct FolderLock FolderLock;

// Waits for its turn. NULL where the file system has no locks. Hold only one at a time.
FolderLock *folder_lock(const char *path);
// Leaves os_error() as it was. NULL is passed over.
void folder_unlock(FolderLock *lock);
