#include "os/file_clock.h"

#include <time.h>

enum { NS_PER_SECOND = 1000000000, PAUSE_NS = 500000, MOST_PAUSES = 40 };

static int64_t read_clock(clockid_t clock) {
    struct timespec time = {0};
    clock_gettime(clock, &time);
    return (int64_t)time.tv_sec * NS_PER_SECOND + time.tv_nsec;
}

// Files are dated by the coarse clock, which lags behind the exact one by up to a tick.
int64_t file_clock_mark(void) {
    int64_t mark = read_clock(CLOCK_REALTIME);
    for (int i = 0; i < MOST_PAUSES && read_clock(CLOCK_REALTIME_COARSE) < mark; i++)
        nanosleep(&(struct timespec){.tv_nsec = PAUSE_NS}, NULL);
    return mark;
}
