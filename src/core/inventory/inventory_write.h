#pragma once

#include "core/inventory/aliases.h"
#include "core/model/fleet.h"

// Text as a YAML scalar that every reader takes as this very text. It is quoted only where it has
// to be.

// YAML takes a key of more than 1024 characters only after a question mark.
enum { YAML_LONGEST_PLAIN_KEY = 999 };

// For a value or a key on a line of its own.
const char *yaml_block_text(const char *text);
// For use inside [ ] or { }.
const char *yaml_flow_text(const char *text);

// Writes the groups, and those aliases that they use, so that the file stands alone.
void inventory_write(Fleet fleet, const Aliases *aliases, Buffer *out);
