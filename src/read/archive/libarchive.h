// Contents that libarchive unpacks from other contents. Each is false after a fault, and the
// unpacked contents must be closed either way.
#pragma once

#include "read/archive/contents.h"

// Takes off zstd, xz or bzip2, and the header of an RPM package. `packed` must stay open.
bool decompress(Contents *packed, Contents *unpacked);
// For a ZIP member of another method than deflate, given as its whole record.
bool decompress_zip_record(Blob record, uint64_t size, Contents *unpacked);
