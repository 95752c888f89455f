// What the fuzz targets share. Each defines fuzz_one(), and aborts when a property does not hold.
#pragma once

#include "base/diag.h"

#define REQUIRE(condition) ((condition) ? (void)0 : fuzz_fail(#condition))

void fuzz_one(const uint8_t *bytes, size_t size);
int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);
_Noreturn void fuzz_fail(const char *condition);
