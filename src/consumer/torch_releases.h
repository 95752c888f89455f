// What each PyTorch release accepts in TORCH_CUDA_ARCH_LIST.
#pragma once

#include "model/target.h"

// An unknown release stands for any: it accepts what one release or another does.
bool torch_accepts(Version release, Target target);
// The first release that accepts it; unknown when none in the table does.
Version torch_first_accepting(Target target);
bool torch_is_known(Version release);
// What a name such as "Ampere" stands for, separated by spaces; NULL when it is no name.
const char *torch_expand_name(Version release, const char *name);
