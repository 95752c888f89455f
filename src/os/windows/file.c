#include <errno.h>

#include "os/file.h"
#include "os/native.h"
#include "os/windows/win32.h"

static bool write_over(const char *path, const Buffer *contents) {
    File *file = file_open_with(path, GENERIC_WRITE, OPEN_EXISTING, 0);
    bool ok = file && file_write(file, contents->data, contents->size);

    file_close(file);
    return ok;
}

bool native_device_write(const char *path, const Buffer *contents) {
    if (path_is_folder(path)) {
        errno = EISDIR;
        return false;
    }
    return write_over(path, contents);
}

bool native_file_replace(const char *path, const Buffer *contents, FileUse use) {
    (void)use; // A name says whether a file may be run.
    const char *temporary = file_create_unique(path_join(path_parent(path), ".gpuarch-"));
    if (!temporary)
        return false;
    if (write_over(temporary, contents) && rename_over(temporary, path))
        return true;
    remove_keeping_errno(temporary);
    return false;
}

enum { FILE_RETRY_PAUSE_MS = 1, MOST_PAUSES = 40 };

static int64_t read_clock(void(WINAPI *get_time)(FILETIME *time)) {
    FILETIME time;
    get_time(&time);
    ULARGE_INTEGER ticks = {.u = {time.dwLowDateTime, time.dwHighDateTime}};
    return nanoseconds_from_ticks((int64_t)ticks.QuadPart);
}

// Files are dated by the coarse clock, which lags behind the exact one by up to a tick.
int64_t file_clock_mark(void) {
    int64_t mark = read_clock(GetSystemTimePreciseAsFileTime);
    for (int i = 0; i < MOST_PAUSES && read_clock(GetSystemTimeAsFileTime) < mark; i++)
        Sleep(FILE_RETRY_PAUSE_MS);
    return mark;
}
