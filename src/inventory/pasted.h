// What comes along when text is copied from a terminal or a web page.
#pragma once

#include "inventory/source.h"

// Whether the line is a shell prompt with its command, a command that lists GPUs, or the fence of a
// Markdown code block.
bool pasted_is_command(const char *line);
// Turns no-break spaces into spaces, and removes colour codes and the byte-order marks that joining
// files leaves. Returns the new length.
size_t pasted_clean(char *text);

// Moves the rest of the line from the source to the buffer, cleaned, with its line end. Of a very
// long line it moves a piece. Returns false at the end of the source.
bool pasted_take_piece(Source *source, Buffer *out);
// The text of the source, cleaned, and with an empty line in place of each command.
Source *pasted_without_commands(Source *source);
