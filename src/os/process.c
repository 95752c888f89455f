// The parts of os/process.h and os/env.h that are the same on every system.
#include "os/process.h"

#include "os/descendants.h"
#include "os/env.h"

enum { STATUS_CANNOT_RUN = 126, STATUS_NOT_FOUND = 127 };

int command_failure_status(OsError error) {
    return error.kind == OS_ERROR_NOT_FOUND ? STATUS_NOT_FOUND : STATUS_CANNOT_RUN;
}

CommandEnd command_run(Strings command) {
    return command_run_observed(command, NULL);
}

const char *env_get(const char *name) {
    const char *value = env_get_exact(name);
    if (!value || !*value)
        return NULL;
    return value;
}

Strings env_list(const char *name) {
    return text_words(text_or(env_get(name), ""), env_list_separator());
}

void env_list_prepend(const char *name, const char *entry) {
    const char *others = env_get(name);
    if (others)
        entry = text_format("%s%s%s", entry, env_list_separator(), others);
    env_set(name, entry);
}
