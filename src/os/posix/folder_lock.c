#include "os/folder_lock.h"

#include "base/arena.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

struct FolderLock {
    int descriptor;
};

FolderLock *folder_lock(const char *path) {
    int descriptor = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (descriptor < 0)
        return NULL;
    while (flock(descriptor, LOCK_EX) != 0) {
        if (errno != EINTR) {
            close(descriptor);
            return NULL;
        }
    }
    FolderLock *lock = arena_alloc(sizeof *lock);
    lock->descriptor = descriptor;
    return lock;
}

void folder_unlock(FolderLock *lock) {
    if (!lock)
        return;
    int error = errno;
    close(lock->descriptor);
    errno = error;
}
