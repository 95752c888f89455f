// A file, standard input or memory as a stream of UTF-8 text whose lines end in LF.
// The first bytes tell UTF-16 from UTF-8, and a byte-order mark is dropped.
#pragma once

#include "base/diag.h"

typedef struct Source Source;

// "-" is standard input. Reports a failure and returns NULL.
Source *source_open(const char *path, Diagnostics *diags);
// The bytes are not copied. Such a source need not be closed.
Source *source_from_memory(const char *name, const void *bytes, size_t size);
void source_close(Source *source);
const char *source_name(const Source *source);
// Reading more than this many MiB is an error. A regular file is refused at once.
void source_limit(Source *source, unsigned mebibytes);
// Reads NUL bytes as blanks, which a log gets from a crash or from two writers. A file that starts
// with some, as a compressed one does, is still refused.
void source_allow_nul_bytes(Source *source);
// Reports the error that ended the reading, if one did.
bool source_failed(const Source *source, Diagnostics *diags);

enum { SOURCE_LOOKAHEAD = 16 * 1024 };

// The text that comes next: at least SOURCE_LOOKAHEAD bytes, unless less is left. It is "" at the
// end and after an error, and lasts until the next call on the source.
const char *source_peek(Source *source);
// Moves past that many of the bytes that source_peek() gave.
void source_skip(Source *source, size_t size);
// The number of the line that comes next, counted from 1.
size_t source_line_number(const Source *source);

// Adds the next piece of its text to `out`, taking from the parent. It returns false at its end.
typedef bool (*SourceFilter)(Source *parent, void *context, Buffer *out);

// A changed copy of what comes next in the parent, or of a part of it. The filter must keep line
// ends, so that places still hold.
Source *source_filtered(Source *parent, SourceFilter filter, void *context);

// What comes along when text is copied from a terminal or a web page.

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
