// The parts of libarchive that are called. tests/abi compares them with the real headers.
#pragma once

#include <stddef.h>
#include <stdint.h>

enum { ABI_ARCHIVE_EOF = 1, ABI_ARCHIVE_OK = 0, ABI_ARCHIVE_WARN = -20 };
enum { ABI_ARCHIVE_FILTER_NONE = 0 };
// On Windows the type of an entry has only 16 bits, so it is read through this mask.
enum { ABI_ENTRY_TYPE_MASK = 0170000 };
enum { ABI_ENTRY_FILE = 0100000, ABI_ENTRY_LINK = 0120000, ABI_ENTRY_FOLDER = 0040000 };

struct archive;
struct archive_entry;

typedef ptrdiff_t ArchiveReadCallback(struct archive *archive, void *state, const void **block);
typedef int64_t ArchiveSkipCallback(struct archive *archive, void *state, int64_t size);

// clang-format off
#define LIBARCHIVE_FUNCTIONS(X) \
    X(true, struct archive *, archive_read_new, (void)) \
    X(true, int, archive_read_free, (struct archive *)) \
    X(true, int, archive_read_support_filter_gzip, (struct archive *)) \
    X(false, int, archive_read_support_filter_zstd, (struct archive *)) \
    X(true, int, archive_read_support_filter_xz, (struct archive *)) \
    X(true, int, archive_read_support_filter_lzma, (struct archive *)) \
    X(true, int, archive_read_support_filter_bzip2, (struct archive *)) \
    X(true, int, archive_read_support_filter_rpm, (struct archive *)) \
    X(true, int, archive_read_support_format_raw, (struct archive *)) \
    X(true, int, archive_read_support_format_empty, (struct archive *)) \
    X(true, int, archive_read_support_format_tar, (struct archive *)) \
    X(true, int, archive_read_support_format_cpio, (struct archive *)) \
    X(true, int, archive_read_support_format_zip_streamable, (struct archive *)) \
    X(true, int, archive_read_set_callback_data, (struct archive *, void *)) \
    X(true, int, archive_read_set_read_callback, (struct archive *, ArchiveReadCallback *)) \
    X(true, int, archive_read_set_skip_callback, (struct archive *, ArchiveSkipCallback *)) \
    X(true, int, archive_read_open1, (struct archive *)) \
    X(true, int, archive_read_next_header, (struct archive *, struct archive_entry **)) \
    X(true, ptrdiff_t, archive_read_data, (struct archive *, void *, size_t)) \
    X(true, int64_t, archive_read_header_position, (struct archive *)) \
    X(true, int64_t, archive_filter_bytes, (struct archive *, int)) \
    X(true, int, archive_filter_code, (struct archive *, int)) \
    X(true, const char *, archive_error_string, (struct archive *)) \
    X(true, const char *, archive_entry_pathname, (struct archive_entry *)) \
    X(true, const char *, archive_entry_hardlink, (struct archive_entry *)) \
    X(true, const char *, archive_entry_symlink, (struct archive_entry *)) \
    X(true, int, archive_entry_sparse_count, (struct archive_entry *)) \
    X(true, int64_t, archive_entry_size, (struct archive_entry *)) \
    X(true, unsigned, archive_entry_filetype, (struct archive_entry *))
// clang-format on
