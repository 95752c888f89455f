// What PyTorch's two parsers of TORCH_CUDA_ARCH_LIST share: the releases, and the spelling.
#pragma once

#include "consumer/consumer.h"

// Whether the tables under data/ cover the release.
bool torch_is_known(Version release);
// Whether a release has come to know the target, and has not dropped it. An unknown release stands
// for any: it knows what one release or another does.
bool torch_knows_target(Version release, Target target);

// These two serve as the `remedy` and the `write` of both parsers.
const char *torch_remedy(const Consumer *consumer, Target refused);
const char *torch_write(const Consumer *consumer, Targets targets);
