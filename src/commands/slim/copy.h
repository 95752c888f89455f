// Slims named files and wheels to copies, and leaves the originals as they are.
#pragma once

#include "commands/slim/slim.h"

// `outputs` has the path of the copy for each of the named paths. A dry run needs none.
SlimResults slim_to_copies(const Slimming *slimming, Strings outputs);
