#include "os/env.h"

#include <unistd.h>

const char *env_get_exact(const char *name) {
    return getenv(name);
}

void env_set(const char *name, const char *value) {
    setenv(name, value, 1);
}

void env_unset(const char *name) {
    unsetenv(name);
}

Strings env_all(void) {
    Strings all = {0};
    for (char **entry = environ; *entry; entry++)
        VEC_PUSH(all, *entry);
    return all;
}

const char *env_list_separator(void) {
    return ":";
}
