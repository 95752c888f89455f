// What a file is, by its first bytes and its name.
#pragma once

#include "archive/contents.h"

typedef enum {
    TYPE_OTHER,
    TYPE_BINARY, // one of the kinds of binary/kind.h
    TYPE_STATIC_ARCHIVE,
    TYPE_THIN_ARCHIVE,
    TYPE_ZIP,
} FileType;

// For a file that the user named, which is opened whatever its name ends in.
FileType type_of_named_file(const Contents *contents, const char *name);
// For a file in a folder or an archive.
FileType type_of_member(const Contents *contents, const char *name);
