// Which toolkit a request is planned for.
#pragma once

#include "core/request/resolve.h"

// Takes that of --nvcc, or else the stated release, or else the one that the build would find.
// Where there is none, the result is toolkit_any().
Toolkit toolkit_choose(const Options *options, const RequestHints *hints, const Policy *policy,
                       Diagnostics *diags);
