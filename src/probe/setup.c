#include "probe/setup.h"

#include "os/env.h"

Setup setup_find(const SetupClues *clues) {
    Setup setup = {0};
    setup.toolkits = setup_find_toolkits(clues);
    setup.gpus = setup_find_gpus(clues->gpus, clues->toolkit);
    setup.torch = setup_find_torch(clues->torch, &setup.toolkits.for_torch, clues->fleet);
    setup.environment = env_all();
    return setup;
}
