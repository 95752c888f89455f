// Writes inventories.
#pragma once

#include "core/inventory/aliases.h"
#include "core/model/fleet.h"

// By this comment, import knows a file of its own.
#define INVENTORY_IMPORT_MARK "# Written by `gpuarch import`."

// YAML takes a key of more than 1024 characters only after a question mark.
enum { YAML_LONGEST_PLAIN_KEY = 999 };

// Text as a YAML scalar that every reader takes as this very text, quoted only where it has to be.
// It is for a value or a key on a line of its own.
const char *yaml_block_text(const char *text);
// The same for use inside [ ] or { }.
const char *yaml_flow_text(const char *text);

// Writes the groups, and those aliases that they use, so that the file stands alone.
void inventory_write(Fleet fleet, const Aliases *aliases, Buffer *out);
// These add a section to what inventory_write() wrote, unless it would be empty.
void inventory_write_aliases(Strings words, const Aliases *aliases, Buffer *out);
void inventory_write_missing(Strings missing, Buffer *out);
// The `gpu` of each group that has one.
Strings fleet_gpu_names(Fleet fleet);
