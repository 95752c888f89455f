// The RECORD of a wheel or of an installed Python package, which lists each of its files.
#pragma once

#include "base/text.h"

typedef struct {
    const char *path; // from the folder that holds the .dist-info; it may start with "../"
    // The hash and the size, as in "sha256=...,1234". They are a span of the RECORD's own text.
    const char *fields;
    size_t fields_size;
} RecordRow;

// Reads the row at the cursor, and moves past it. False at the end of the text.
bool wheel_record_next(const char **cursor, RecordRow *row);
// False when the text does not list that path.
bool wheel_record_find(const char *text, const char *path, RecordRow *row);
// The paths of all rows.
Strings wheel_record_paths(const char *text);
