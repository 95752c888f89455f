// The part of os/process.h that is the same on every system.
#include "os/process.h"

#include "os/descendants.h"

enum { STATUS_CANNOT_RUN = 126, STATUS_NOT_FOUND = 127 };

int command_failure_status(OsError error) {
    if (error.kind == OS_ERROR_NOT_FOUND)
        return STATUS_NOT_FOUND;
    return STATUS_CANNOT_RUN;
}

CommandEnd command_run(Strings command) {
    return command_run_observed(command, NULL);
}
