// Which of PyTorch's published builds to install in place of one that does not serve a fleet.
#pragma once

#include "core/model/fleet.h"
#include "read/packages/package.h"

// `installed` is the PyTorch at hand, whose release, platform and package manager are kept where
// they can be. Whatever it leaves unknown is taken to be the newest release, x86_64 and pip.
// `neighbours` names the packages beside it, of which torchvision and torchaudio are kept in step.
const char *torch_advice_among(const Package *installed, Strings neighbours, Fleet fleet);
// The same with no package beside it.
const char *torch_advice(const Package *installed, Fleet fleet);
