// What is known about published libraries: the rows of data/libraries.tsv.
#pragma once

#include "base/text.h"

typedef enum { MAKER_NVIDIA, MAKER_PYTORCH, MAKER_OTHER } Maker;

// Which of a library's containers must load.
typedef enum { NEEDS_ALL, NEEDS_GENERAL, NEEDS_ANY } LibraryNeeds;

typedef struct {
    const char *name;
    Maker maker;
    LibraryNeeds needs;
    const char *only_for; // the one thing that PyTorch needs it for; optional
} KnownLibrary;

// Goes by the file's name, as Linux, Windows and auditwheel spell it. NULL for any other file.
const KnownLibrary *library_find(const char *path);
// Whether data/unsearched-libraries.tsv has it.
bool library_is_unsearched(const char *path);
// What follows the last folder or archive in the text of a location. Prefer location_name().
const char *reported_file_name(const char *path);
