// ZIP archives, ZIP64 included, such as wheels.
#pragma once

#include "read/archive/contents.h"
#include "read/archive/members.h"
#include "read/archive/zlib.h"

enum {
    ZIP_STORED = 0,
    ZIP_DEFLATED = 8,
    ZIP_BZIP2 = 12,
    ZIP_LZMA = 14,
    ZIP_ZSTD = 93,
    ZIP_XZ = 95
};
enum { ZIP_FLAG_ENCRYPTED = 1, ZIP_FLAG_DESCRIPTOR = 8 };

typedef struct {
    unsigned method;
    unsigned flags;
    uint32_t crc;
    uint64_t size; // once unpacked
    Blob packed;
    // The local header, the packed bytes and the descriptor after them. To copy a member unchanged,
    // write this, and its directory entry with the new offset.
    Blob record;
    Blob directory_entry; // with its name, extra fields and comment
} ZipMember;

// Whether the bytes end as a ZIP archive does. It may stand behind a script or a program.
bool zip_is_at_end(Blob file);
// The member that members_next() gave last.
const ZipMember *zip_member(const Members *members);
// The contents are checked against the member's checksum as their last byte is read.
bool zip_unpack(const ZipMember *member, Contents *contents);
