// What the fuzz targets share. Each defines fuzz_one(), and aborts when a property does not hold.
#pragma once

#include "fleet/importers.h"

#define REQUIRE(condition) ((condition) ? (void)0 : fuzz_fail(#condition))

void fuzz_one(const uint8_t *bytes, size_t size);
int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);
_Noreturn void fuzz_fail(const char *condition);

// Imports the bytes, and requires that the inventory reads back to the same groups.
// With no importer, the format is told from the text.
void fuzz_import(const uint8_t *bytes, size_t size, void (*importer)(Survey *, const Input *));
// Scans the bytes, after `magic`, and judges what it finds.
void fuzz_scan(const char *magic, const char *name, const uint8_t *bytes, size_t size);
// Host lists expand to a million names by design, which would only slow the search.
bool fuzz_has_long_range(const uint8_t *bytes, size_t size);
