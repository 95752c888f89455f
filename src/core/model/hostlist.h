// Slurm host lists: gpu[01-08,12],r[1-2]n[1-4]-ib
#pragma once

#include "base/text.h"

enum { HOSTLIST_MOST_HOSTS = 1000000 };

// Counts without expanding. Returns NULL, or what is wrong with the list.
const char *hostlist_count(const char *list, size_t *count);
// Appends every host. Returns NULL, or what is wrong with the list.
const char *hostlist_expand(const char *list, Strings *hosts);
// Tests without expanding. The list must be valid.
bool hostlist_contains(const char *list, const char *host);
// The shortest lists, in a stable order, that expand to these hosts.
Strings hostlist_fold(Strings hosts);
