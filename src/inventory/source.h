// Text as people save it, turned into UTF-8 with plain line ends. It handles byte-order marks,
// UTF-16 and CRLF, and blanks out pasted shell prompts so that line numbers still hold.
#pragma once

#include "base/diag.h"

typedef struct Source Source;

// "-" is standard input. Reports a failure and returns NULL.
Source *source_open(const char *path, Diagnostics *diags);
Source *source_from_memory(const char *name, const void *bytes, size_t size);
void source_close(Source *source);
const char *source_name(const Source *source);
// Reading more than this many MiB is an error. A regular file is refused at once.
void source_limit(Source *source, unsigned mebibytes);

// The start of the text, before any of it is read.
const char *source_peek(Source *source);
// Returns 0 at the end, and after an error.
size_t source_read(Source *source, char *out, size_t capacity);
// The rest of the text. Line N is item N - 1.
Strings source_lines(Source *source);
// Reports the error that ended the reading, if one did.
bool source_failed(const Source *source, Diagnostics *diags);
