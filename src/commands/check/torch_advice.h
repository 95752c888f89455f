// Which of PyTorch's published builds to install for a fleet, from data/torch-builds.tsv.
#pragma once

#include "core/model/fleet.h"
#include "read/packages/package.h"

// `installed` is the PyTorch at hand, whose release, platform and package manager are kept where
// they can be. Whatever it leaves unknown is taken to be the newest release, x86_64 and pip.
const char *torch_advice(const Package *installed, Fleet fleet);
