// The two compressions of fat binary entries. Each is true when it fills `out` exactly.
#pragma once

#include <stdbool.h>
#include <stddef.h>

bool unpack_lz4(const unsigned char *in, size_t in_size, unsigned char *out, size_t out_size);
// With the system's libzstd.
bool unpack_zstd(const unsigned char *in, size_t in_size, unsigned char *out, size_t out_size);
bool unpack_has_zstd(void);
