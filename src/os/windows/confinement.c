// No process is confined on Windows.
#include "os/confinement.h"

#include <stddef.h>

const char *confinement_create(void) {
    return NULL;
}

void confinement_remove(const char *folder) {
    (void)folder;
}

bool confinement_enter(const char *folder) {
    (void)folder;
    return false;
}
