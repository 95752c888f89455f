// What a file is, by its first bytes and its name.
#pragma once

#include "read/archive/contents.h"

// What the name of a file says of it: data/file-endings.tsv.
typedef enum {
    ENDING_UNKNOWN,
    ENDING_SOURCE,
    ENDING_DATA,
    ENDING_ZIP,
    ENDING_PACKAGE,
    ENDING_TAR,
    ENDING_COMPRESSION,
    ENDING_CODE,
    ENDING_LIBRARY,
    ENDING_GPU_CODE,
    ENDING_COUNT,
} Ending;

// Takes nothing from the arena.
Ending ending_of(const char *name);
// Whether the name is that of a Python module or a C header.
bool name_is_of_source(const char *name);
// Such as libk.so, libk.so.1.2 and k.dll.
bool name_is_of_library(const char *name);
// Whether the name is that of a package or an image.
bool name_is_of_archive(const char *name);
// Such as a.tgz and libk.so.1.xz.
bool name_is_of_packed_code(const char *name);
// The name of what a compressed file holds: k.cubin for k.cubin.gz.
const char *name_without_compression(const char *name);

typedef enum {
    TYPE_OTHER,
    TYPE_BINARY, // one of the kinds of binary/kind.h
    TYPE_STATIC_ARCHIVE,
    TYPE_ZIP,
    TYPE_TAR,
    TYPE_CPIO,
    TYPE_COMPRESSED,        // or an RPM package, which is a header and a compressed cpio archive
    TYPE_COMPRESSED_UNTOLD, // its name does not say what it holds, and most such files are text
    TYPE_DEB,
    TYPE_CONDA,
    TYPE_CLOSED, // an archive or a file system that is known, but not read
} FileType;

// For a file in a folder or an archive. Checkpoints are ZIP files and data sets are compressed, so
// those are passed over where they can be told from code.
FileType type_of_member(const Contents *contents, const char *name);
// For a file that is opened whatever its name ends in.
FileType type_of_named_file(const Contents *contents, const char *name);
// For a blob of an image. A layer without files is nothing but zeros.
FileType type_of_image_part(const Contents *contents, const char *name);
// Whether neither the first bytes nor the name of a file in a folder promise any code.
bool member_is_plain_data(const Contents *contents, const char *name);
// Says why a file of TYPE_CLOSED is not read.
void explain_closed_file(const Contents *contents, Fault *fault);

// Sets the fault of a file of TYPE_OTHER whose name promises a library or GPU code. Any other file
// has none.
void explain_misnamed_file(const Contents *contents, const char *name, Fault *fault);

// The fix for a SIF image. The report adds the line to run, which holds the image's path.
extern const char RUN_INSIDE_SIF[];
