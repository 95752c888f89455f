// Cubins and PTX that a host file holds as plain data, for the driver API to load: what xxd, bin2c
// or Rust's include_str! leave. Only code with a kernel counts, and what does not parse is data.
#pragma once

#include "core/model/compat.h"
#include "read/binary/blob.h"

typedef struct {
    Code code;
    Blob bytes;
} PlainCode;

typedef VEC(PlainCode) PlainCodes;

// The region must read ahead.
PlainCodes plain_code_in(Blob region);
