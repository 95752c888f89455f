// Which of an image's platforms is judged.
#pragma once

#include "archive/manifest.h"
#include "base/diag.h"

// The manifests of the wanted platform or, when that is NULL, of this machine's. An image that has
// only one is taken wherever it is for. The choice is noted, and a failure reported, at the path.
Manifests platform_choose(Manifests manifests, const char *wanted, const char *path,
                          Diagnostics *diags);
