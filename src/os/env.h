// The environment of this process, which the programs that it starts inherit.
#pragma once

#include "base/text.h"

// The value of a variable, or NULL when it is unset or empty.
const char *env_get(const char *name);
// The same, but an empty variable gives "".
const char *env_get_exact(const char *name);
void env_set(const char *name, const char *value);
void env_unset(const char *name);
// Every variable, as NAME=VALUE.
Strings env_all(void);

// What stands between the folders of PATH and its like: ":" or ";".
const char *env_list_separator(void);
// The entries of such a variable, without the empty ones.
Strings env_list(const char *name);
// Puts an entry in front of the others.
void env_list_prepend(const char *name, const char *entry);
