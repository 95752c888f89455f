// What the fuzz targets of the importers share.
#pragma once

#include "harness.h"
#include "import/importers.h"

// Imports the bytes, and requires that the inventory reads back to the same groups.
// With no importer, the format is told from the text.
void fuzz_import(const uint8_t *bytes, size_t size, void (*importer)(Survey *, const Input *));
// Host lists expand to a million names by design, which would only slow the search.
bool fuzz_has_long_range(const uint8_t *bytes, size_t size);
