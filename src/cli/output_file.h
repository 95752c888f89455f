// The file that -o names. It is replaced whole, unless that would destroy something.
#pragma once

#include "cli/options.h"

// Refuses an -o that names something which the command reads: one of these inventories, an operand,
// the kernel, or the file on standard input.
void output_file_protect_inputs(const Options *options, Strings inventories, Diagnostics *diags);
// A file behind a descriptor, as /dev/stdout may be, is added to. Any other is replaced.
bool output_file_write(const char *path, const Buffer *contents);
