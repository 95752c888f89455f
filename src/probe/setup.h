// Gathers the facts that `doctor` draws its conclusions from.
#pragma once

#include "model/setup.h"
#include "probe/gpus.h"
#include "probe/torch_install.h"

// What the command has found already, on its way to a fleet and a toolkit.
typedef struct {
    const char *named_nvcc; // --nvcc; optional
    const Toolkit *toolkit;
    Fleet fleet;
    const LocalGpus *gpus;
    const TorchInstall *torch;
} SetupClues;

Setup setup_find(const SetupClues *clues);

ToolkitSetup setup_find_toolkits(const SetupClues *clues);
TorchSetup setup_find_torch(const TorchInstall *install, const Toolkit *toolkit, Fleet fleet);
GpuSetup setup_find_gpus(const LocalGpus *gpus, const Toolkit *toolkit);
