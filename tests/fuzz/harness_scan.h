// What the fuzz targets of binaries and archives share.
#pragma once

#include "harness.h"

// Scans the bytes, after `magic`, and judges what it finds.
void fuzz_scan(const char *magic, const char *name, const uint8_t *bytes, size_t size);
