// What the fuzz targets of `gpuarch import` share.
#pragma once

#include "commands/import/input.h"
#include "harness.h"

// Expanding such a list is slow, and shows nothing new.
bool fuzz_has_long_range(const uint8_t *bytes, size_t size);
// Imports the bytes as the command does, and requires that the inventory reads back the same.
void fuzz_import(const uint8_t *bytes, size_t size);
// The same, but offers each line to one reader alone, which must stay within the input.
void fuzz_block_reader(const uint8_t *bytes, size_t size, BlockReader read);
