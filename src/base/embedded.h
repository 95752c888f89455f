// The files of data/ and kernels/, which the build puts into the binary.
#pragma once

#include "base/text.h"

typedef struct {
    const char *path;
    const unsigned char *text;
} EmbeddedFile;

extern const EmbeddedFile embedded_files[]; // ends with a NULL path

const char *embedded_text(const char *path);

typedef VEC(Strings) Rows;

// The rows of a tab-separated table, without comments and heading. A cell of "-" becomes "".
// A table is parsed once and lasts until the process ends, so its rows must not be changed.
Rows embedded_table(const char *path, size_t columns);

// Ends the process. A fault in a table is a fault of the build, which the tests find.
_Noreturn void embedded_fail(const char *path, const char *what);
