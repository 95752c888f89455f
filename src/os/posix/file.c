#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "os/file.h"
#include "os/native.h"
#include "os/posix/posix.h"

enum { ALL_PERMISSIONS = 0777, NEW_FILE_PERMISSIONS = 0666 };

// A network file system may report a failed write only when the file is closed.
static bool write_and_close(int fd, const Buffer *contents) {
    if (file_write(&(File){fd}, contents->data, contents->size))
        return close(fd) == 0;
    close_keeping_errno(fd);
    return false;
}

bool native_device_write(const char *path, const Buffer *contents) {
    int fd = open(path, O_WRONLY | O_CLOEXEC);
    return fd >= 0 && write_and_close(fd, contents);
}

// A file keeps its permissions, and a new one gets those that the umask allows.
static mode_t permissions_for(const char *path, FileUse use) {
    struct stat old;
    if (stat(path, &old) == 0)
        return old.st_mode & ALL_PERMISSIONS;
    mode_t mask = umask(0);
    umask(mask);
    if (use == FILE_PROGRAM)
        return ALL_PERMISSIONS & ~mask;
    return NEW_FILE_PERMISSIONS & ~mask;
}

static bool write_and_rename(const char *path, const Buffer *contents, FileUse use) {
    char *temporary = text_format("%s/.gpuarch-XXXXXX", path_parent(path));
    int fd = mkstemp(temporary);
    if (fd < 0)
        return false;
    fchmod(fd, permissions_for(path, use));
    if (write_and_close(fd, contents) && rename(temporary, path) == 0)
        return true;
    remove_keeping_errno(temporary);
    return false;
}

bool native_file_replace(const char *path, const Buffer *contents, FileUse use) {
    // Signals wait, so that none leaves the temporary file behind.
    sigset_t before = signals_block();
    bool ok = write_and_rename(path, contents, use);
    signals_restore(&before);
    return ok;
}

enum { CLOCK_NS_PER_SECOND = 1000000000, PAUSE_NS = 500000, MOST_PAUSES = 40 };

static int64_t read_clock(clockid_t clock) {
    struct timespec time = {0};
    clock_gettime(clock, &time);
    return (int64_t)time.tv_sec * CLOCK_NS_PER_SECOND + time.tv_nsec;
}

// Files are dated by the coarse clock, which lags behind the exact one by up to a tick.
int64_t file_clock_mark(void) {
    int64_t mark = read_clock(CLOCK_REALTIME);
    for (int i = 0; i < MOST_PAUSES && read_clock(CLOCK_REALTIME_COARSE) < mark; i++)
        nanosleep(&(struct timespec){.tv_nsec = PAUSE_NS}, NULL);
    return mark;
}
