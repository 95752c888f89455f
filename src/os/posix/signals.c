#include "os/posix/signals.h"

#include <stddef.h>

sigset_t signals_block(void) {
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &before);
    return before;
}

void signals_restore(const sigset_t *mask) {
    sigprocmask(SIG_SETMASK, mask, NULL);
}
