// Writes a ZIP archive from the members of another, each either as it is or with new contents.
// After a failure, os_error() gives the cause.
#pragma once

#include "base/buffer.h"
#include "read/archive/zip.h"

// Set `output` to an empty file, and zero the rest.
typedef struct {
    File *output;
    uint64_t size;
    uint64_t member_count;
    Buffer directory; // in the arena that is current while members are added
} ZipWriter;

bool zip_writer_copy(ZipWriter *writer, const ZipMember *member);
// The member keeps its name, date and permissions, and is deflated unless it was stored.
bool zip_writer_replace(ZipWriter *writer, const ZipMember *member, Blob contents);
bool zip_writer_finish(ZipWriter *writer);
