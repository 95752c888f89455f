// What PyTorch's two parsers of TORCH_CUDA_ARCH_LIST share: the releases, and the spelling.
#pragma once

#include "core/consumer/consumer.h"

// Whether the tables under data/ cover the release.
bool torch_is_known(Version release);
