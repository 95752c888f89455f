#include "os/handle.h"

#include "base/arena.h"
#include "os/folder.h"
#include "os/posix/posix.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <unistd.h>

static File standard_input = {STDIN_FILENO};
static File standard_output = {STDOUT_FILENO};
static File standard_error = {STDERR_FILENO};

File *file_from_descriptor(int fd) {
    if (fd < 0)
        return NULL;
    File *file = heap_resize(NULL, sizeof *file);
    file->fd = fd;
    return file;
}

File *file_open(const char *path) {
    return file_from_descriptor(open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY | O_NONBLOCK));
}

File *file_open_stream(const char *path) {
    return file_from_descriptor(open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY));
}

File *file_open_append(const char *path) {
    return file_from_descriptor(open(path, O_WRONLY | O_CLOEXEC | O_APPEND));
}

File *file_open_temporary(void) {
    char *path = text_copy(path_join(folder_for_temporaries(), "gpuarch-XXXXXX"));
    int fd = mkostemp(path, O_CLOEXEC);
    if (fd >= 0)
        unlink(path);
    return file_from_descriptor(fd);
}

const char *file_create_unique(const char *path_start) {
    char *path = text_format("%sXXXXXX", path_start);
    int fd = mkstemp(path);
    if (fd < 0)
        return NULL;
    close(fd);
    return path;
}

File *file_standard_input(void) {
    return &standard_input;
}

File *file_standard_output(void) {
    return &standard_output;
}

File *file_standard_error(void) {
    return &standard_error;
}

void close_keeping_errno(int fd) {
    int cause = errno;
    close(fd);
    errno = cause;
}

void file_close(File *file) {
    if (!file || file == &standard_input || file == &standard_output || file == &standard_error)
        return;
    int cause = errno;
    close(file->fd);
    free(file);
    errno = cause;
}

bool file_info(File *file, FileInfo *info) {
    struct stat status;
    if (fstat(file->fd, &status) != 0)
        return false;
    *info = file_info_from_stat(&status);
    return true;
}

bool file_is_terminal(File *file) {
    return isatty(file->fd);
}

size_t file_terminal_columns(File *file) {
    struct winsize size;
    return ioctl(file->fd, TIOCGWINSZ, &size) == 0 ? size.ws_col : 0;
}

// After a failed read or write, waits until it is worth trying again. A pipe that another process
// made non-blocking fails in this way whenever its other end is slow.
static bool await_retry(const File *file, short event) {
    if (errno == EINTR)
        return true;
    if (errno != EAGAIN)
        return false;
    struct pollfd watched = {.fd = file->fd, .events = event};
    return poll(&watched, 1, -1) >= 0 || errno == EINTR;
}

bool file_read_at(File *file, uint64_t offset, void *out, size_t size) {
    size_t done = 0;
    while (done < size) {
        ssize_t got = pread(file->fd, (char *)out + done, size - done, (off_t)(offset + done));
        if (got == 0)
            errno = EIO;
        if (got <= 0)
            return false;
        done += (size_t)got;
    }
    return true;
}

uint64_t file_hole_at(File *file, uint64_t offset) {
    off_t data = lseek(file->fd, (off_t)offset, SEEK_DATA);
    if (data >= (off_t)offset)
        return (uint64_t)data - offset;
    if (data < 0 && errno == ENXIO)
        return UINT64_MAX;
    return 0;
}

bool file_read_next(File *file, void *out, size_t capacity, size_t *size) {
    *size = 0;
    while (*size < capacity) {
        ssize_t got = read(file->fd, (char *)out + *size, capacity - *size);
        if (got == 0)
            break;
        if (got > 0)
            *size += (size_t)got;
        else if (!await_retry(file, POLLIN))
            return false;
    }
    return true;
}

bool file_write(File *file, const void *bytes, size_t size) {
    size_t done = 0;
    while (done < size) {
        ssize_t written = write(file->fd, (const char *)bytes + done, size - done);
        if (written >= 0)
            done += (size_t)written;
        else if (!await_retry(file, POLLOUT))
            return false;
    }
    return true;
}

bool file_write_at(File *file, uint64_t offset, const void *bytes, size_t size) {
    size_t done = 0;
    while (done < size) {
        const char *rest = (const char *)bytes + done;
        ssize_t written = pwrite(file->fd, rest, size - done, (off_t)(offset + done));
        if (written < 0)
            return false;
        done += (size_t)written;
    }
    return true;
}
