#pragma once

#include "model/version.h"

// What the looks into one file's containers have shown. A zeroed one is ready for use.
typedef struct {
    Version toolkit;
    bool saw_cubin;
    bool lacked_zstd;
} ContentNotes;
