// Signal handling that the files of this folder share.
#pragma once

#include <signal.h>

// Makes every signal wait, and returns the mask to restore.
sigset_t signals_block(void);
void signals_restore(const sigset_t *mask);
