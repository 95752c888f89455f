// The compressions of fat binary entries.
#pragma once

#include "binary/container.h"

// True when the block fills `out` exactly.
bool unpack_lz4(const unsigned char *in, size_t in_size, unsigned char *out, size_t out_size);
// Whether the system has libzstd.
bool unpack_has_zstd(void);
// The entry's `unpacked_size` bytes with a NUL after them, for the caller to free. NULL when they
// are damaged or obfuscated, or need a libzstd that is not there. The caller limits the size.
unsigned char *unpack_entry(const Entry *entry);
// Unpacks about as much of the entry's start as fits, and returns how many bytes that is.
size_t unpack_entry_start(const Entry *entry, unsigned char *out, size_t capacity);
