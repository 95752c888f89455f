#include "os/file_clock.h"

#include "os/windows/win32.h"

enum { PAUSE_MS = 1, MOST_PAUSES = 40 };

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
        Sleep(PAUSE_MS);
    return mark;
}
