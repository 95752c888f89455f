// The system's zlib, which is loaded when it is first needed.
#pragma once

#include "archive/fault.h"
#include "binary/compression_abi.h"
#include "os/library.h"

typedef struct {
    ZLIB_FUNCTIONS(LIBRARY_FIELD)
} Zlib;

// NULL when it cannot be loaded.
const Zlib *zlib_load(Fault *fault);
