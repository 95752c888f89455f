#include "os/folder_lock.h"

#include "base/arena.h"
#include "os/windows/win32.h"

struct FolderLock {
    HANDLE mutex;
};

// Windows cannot lock a folder, so one mutex stands for all of them.
FolderLock *folder_lock(const char *path) {
    (void)path;
    HANDLE mutex = CreateMutexW(NULL, FALSE, L"Local\\gpuarch-folder-lock");
    if (!mutex)
        return NULL;
    WaitForSingleObject(mutex, INFINITE);
    FolderLock *lock = arena_alloc(sizeof *lock);
    lock->mutex = mutex;
    return lock;
}

void folder_unlock(FolderLock *lock) {
    if (!lock)
        return;
    ReleaseMutex(lock->mutex);
    CloseHandle(lock->mutex);
}
