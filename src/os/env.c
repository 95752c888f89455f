// The part of os/env.h that is the same on every system.
#include "os/env.h"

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
