// What the name of a file says of it: data/file-endings.tsv.
#pragma once

#include <stdbool.h>

typedef enum {
    ENDING_UNKNOWN,
    ENDING_SOURCE,
    ENDING_DATA,
    ENDING_ZIP,
    ENDING_PACKAGE,
    ENDING_TAR,
    ENDING_COMPRESSION,
    ENDING_CODE,
    ENDING_COUNT,
} Ending;

// Takes nothing from the arena.
Ending ending_of(const char *name);
// Whether the name is that of a Python module or a C header.
bool name_is_of_source(const char *name);
// Whether the name is that of a package or an image.
bool name_is_of_archive(const char *name);
// Such as a.tgz and libk.so.1.xz.
bool name_is_of_packed_code(const char *name);
// Such as app.gz and image-1.2.gz, which may hold anything.
bool name_tells_only_compression(const char *name);
// The name of what a compressed file holds: k.cubin for k.cubin.gz.
const char *name_without_compression(const char *name);
// Whether it is the name of a library, an object or an archive, compressed or not.
bool name_promises_code(const char *name);
