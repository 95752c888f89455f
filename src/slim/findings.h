// Says which files were left as they are, and why.
#pragma once

#include "slim/slim.h"

void slim_findings_report(const Slimming *slimming, SlimResults results);
