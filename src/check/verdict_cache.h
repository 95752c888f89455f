// Judges each distinct mix of code once. A build folder has thousands of objects and few mixes.
#pragma once

#include "base/map.h"
#include "check/file_check.h"

// A zeroed one is empty.
typedef struct {
    Map checks;
} VerdictCache;

// As file_check() and file_check_require(), but the outcomes are shared, and must not be changed.
// `required` is either empty or the same at every call.
FileCheck verdict_cache_check(VerdictCache *cache, const CodeFile *file, Fleet fleet,
                              Features required);
