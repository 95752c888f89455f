#include "check/environment.h"

const char *environment_value(Strings environment, const char *name) {
    const char *prefix = text_format("%s=", name);
    const char *value = "";
    FOR_EACH (entry, environment)
        value = text_or(text_after(*entry, prefix), value);
    if (!*value)
        return NULL;
    return value;
}
