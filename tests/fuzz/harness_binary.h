// What the fuzz targets of host files and fat binaries share.
#pragma once

#include "harness.h"
#include "read/binary/kind.h"

// Reads the bytes in every way that there is for their kind, and checks what comes back.
void fuzz_binary(BinaryKind kind, const uint8_t *bytes, size_t size);
